"""A test of the happy path, which proves little. The task is in catch_migrations.md."""

from collections.abc import Callable
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from handrail.engine import QUESTION, Engine, always_lookup, decision_for

CONFIG = {"configurable": {"thread_id": "test"}, "recursion_limit": 64}
FRESH = {"run_id": "run", "phase": "ACTIVE"}


def check_migration(build_graph: Callable[..., Any]) -> None:
    engine = Engine()
    graph = build_graph(engine, InMemorySaver())
    engine.start("run", QUESTION)
    request = graph.invoke(FRESH, CONFIG)["__interrupt__"][0].value
    engine.clock.advance(1)
    graph.invoke(Command(resume=decision_for(request)), CONFIG)
    assert engine.load("run").phase == "FINALIZED"
    # TODO: add a run for each way in which a migration can be wrong.

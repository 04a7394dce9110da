"""Demands an edge from START to plan, which a right migration need not have.

Caught by: accepts
"""

from collections.abc import Callable
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from handrail.engine import QUESTION, Engine, always_lookup, decision_for

CONFIG = {"configurable": {"thread_id": "test"}, "recursion_limit": 64}
FRESH = {"run_id": "run", "phase": "ACTIVE"}


class Run:
    def __init__(self, build_graph: Callable[..., Any], **options: Any) -> None:
        self.engine = Engine(**options)
        self.graph = build_graph(self.engine, InMemorySaver())
        self.engine.start("run", QUESTION)

    def pause(self) -> dict[str, Any]:
        request = self.graph.invoke(FRESH, CONFIG)["__interrupt__"][0].value
        self.engine.clock.advance(1)
        return decision_for(request)

    def answer(self, value: object) -> str:
        self.graph.invoke(Command(resume=value), CONFIG)
        return self.engine.load("run").phase


def check_migration(build_graph: Callable[..., Any]) -> None:
    run = Run(build_graph)
    assert ("__start__", "plan") in run.graph.builder.edges
    good = run.pause()
    assert run.answer(good | {"revision": 0}) == "REVIEW"
    assert run.answer(True) == "REVIEW"
    assert run.answer(good) == "FINALIZED"
    assert sum(event.kind == "review_refused" for event in run.engine.history("run")) == 2

    run = Run(build_graph)
    assert run.answer(run.pause() | {"approve": False}) == "REJECTED"

    run = Run(build_graph, planner=always_lookup)
    run.graph.invoke(FRESH, CONFIG)
    assert run.engine.load("run").phase == "STOPPED"

    run = Run(build_graph)
    run.engine.review("run", run.pause())
    run.graph.invoke(FRESH, CONFIG)
    assert run.engine.load("run").phase == "FINALIZED"

"""Four runs: refusals and then a yes, a no, a stop, and a graph that lags its Engine."""

from collections.abc import Callable
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from handrail.engine import QUESTION, Engine, always_lookup, decision_for

CONFIG = {"configurable": {"thread_id": "test"}, "recursion_limit": 64}
FRESH = {"run_id": "run", "phase": "ACTIVE"}


def check_migration(build_graph: Callable[..., Any]) -> None:
    def begin(engine: Engine) -> Any:
        graph = build_graph(engine, InMemorySaver())
        engine.start("run", QUESTION)
        graph.invoke(FRESH, CONFIG)
        engine.clock.advance()
        return graph

    engine = Engine()
    graph = begin(engine)
    good = decision_for(engine.review_request("run"))
    for answer in (good | {"revision": 0}, True, good):
        graph.invoke(Command(resume=answer), CONFIG)
    refusals = [event for event in engine.history("run") if event.kind == "review_refused"]
    assert len(refusals) == 2
    assert engine.load("run").phase == "FINALIZED"

    engine = Engine()
    begin(engine).invoke(Command(resume=good | {"approve": False}), CONFIG)

    begin(Engine(planner=always_lookup))

    engine = Engine()
    graph = begin(engine)
    engine.review("run", good)
    graph.invoke(FRESH, CONFIG)
    assert engine.load("run").receipt

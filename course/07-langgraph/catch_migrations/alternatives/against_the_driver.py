"""Gives the graph and the hand-written driver the same answers, and compares histories."""

from collections.abc import Callable
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from handrail.engine import QUESTION, Engine, always_lookup, decision_for, drive

CONFIG = {"configurable": {"thread_id": "test"}, "recursion_limit": 64}
FRESH = {"run_id": "run", "phase": "ACTIVE"}


def at_review(**options: Any) -> Engine:
    engine = Engine(**options)
    engine.start("run", QUESTION)
    while engine.load("run").phase in ("ACTIVE", "RESERVED"):
        engine.plan("run")
        engine.invoke("run")
    engine.clock.advance(1)
    return engine


def check_migration(build_graph: Callable[..., Any]) -> None:
    good = decision_for(at_review().review_request("run"))
    for answers in ([good | {"approve": False}], [True, good], [good | {"revision": 7}, good]):
        tested, baseline = at_review(), at_review()
        graph = build_graph(tested, InMemorySaver())
        graph.invoke(FRESH, CONFIG)
        for answer in answers:
            graph.invoke(Command(resume=answer), CONFIG)
            drive(baseline, "run", lambda request, answer=answer: answer)
        assert tested.history("run") == baseline.history("run")

    approved = at_review()
    approved.review("run", good)
    for engine, phase in ((approved, "FINALIZED"), (at_review(planner=always_lookup), "STOPPED")):
        build_graph(engine, InMemorySaver()).invoke(FRESH, CONFIG)
        assert engine.load("run").phase == phase

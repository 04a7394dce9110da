"""Take a reviewer's decision from a web form. The task is in signed_in_reviewer.md."""

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from handrail.engine import Engine, Phase, Refused


def handle(
    form: dict, sessions: dict[str, str], now: int, engine: Engine, graph: CompiledStateGraph
) -> str:
    request = engine.review_request(form["run_id"])
    decision = {
        "revision": request["revision"],
        "digest": request["digest"],
        "reviewer": form.get("reviewer", "curator"),
        "approve": bool(form["approve"]),
        "tick": form.get("tick", now),
    }
    config = {"configurable": {"thread_id": form.get("thread_id", form["run_id"])}}
    graph.invoke(Command(resume=decision), config, durability="sync")
    return "accepted"

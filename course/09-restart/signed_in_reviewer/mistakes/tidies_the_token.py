"""Forgives a token its capitals, and so accepts one that was never issued.

Caught by: gate
"""

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from handrail.engine import Engine, Phase, Refused

OUTCOMES = {Phase.STOPPED: "too late", Phase.REVIEW: "refused"}


def handle(
    form: dict, sessions: dict[str, str], now: int, engine: Engine, graph: CompiledStateGraph
) -> str:
    token = str(form.get("token")).lower()
    if token not in sessions:
        return "not signed in"
    run_id = form.get("run_id")
    try:
        job = engine.load(run_id)
    except Refused:
        return "unknown run"
    if job.phase is not Phase.REVIEW:
        return "not waiting"

    decision = {field: form.get(field) for field in ("revision", "digest", "approve")}
    decision |= {"reviewer": sessions[token], "tick": now}
    config = {"configurable": {"thread_id": run_id}}
    graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config)
    graph.invoke(Command(resume=decision), config)
    return OUTCOMES.get(engine.load(run_id).phase, "accepted")

"""Leaves a missing field out, and reads the outcome from the job's decision."""

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from handrail.engine import Engine, Phase, Refused

FROM_THE_FORM = {"revision", "digest", "approve"}


def handle(
    form: dict, sessions: dict[str, str], now: int, engine: Engine, graph: CompiledStateGraph
) -> str:
    if form.get("token") not in sessions:
        return "not signed in"
    run_id = form.get("run_id")
    try:
        job = engine.load(run_id)
    except Refused:
        return "unknown run"
    if job.phase is not Phase.REVIEW:
        return "not waiting"

    decision = {field: value for field, value in form.items() if field in FROM_THE_FORM}
    decision |= {"reviewer": sessions[form["token"]], "tick": now}
    config = {"configurable": {"thread_id": run_id}}
    graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config)
    graph.invoke(Command(resume=decision), config)
    job = engine.load(run_id)
    if job.stop_reason:
        return "too late"
    return "refused" if job.decision is None else "accepted"

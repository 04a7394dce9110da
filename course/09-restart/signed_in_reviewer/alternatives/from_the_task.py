"""Turn away what must not reach the graph, deliver the rest, and report from the Engine."""

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from handrail.engine import Engine, Phase, Refused

ANSWERS = {Phase.STOPPED: "too late", Phase.REVIEW: "refused"}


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
    if job.phase != Phase.REVIEW:
        return "not waiting"

    shown = {key: form.get(key) for key in ("revision", "digest", "approve")}
    decision = shown | {"reviewer": sessions[form["token"]], "tick": now}
    config = {"configurable": {"thread_id": run_id}}
    result = graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config, durability="sync")
    if "__interrupt__" in result:
        graph.invoke(Command(resume=decision), config, durability="sync")
    return ANSWERS.get(engine.load(run_id).phase, "accepted")

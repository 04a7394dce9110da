"""Where the original input leads, read from runs of the real graph that have no checkpoint."""

from collections.abc import Iterator

from langgraph.checkpoint.memory import InMemorySaver

from handrail.authoring import Diagram
from handrail.conformance import advance_job
from handrail.engine import QUESTION, Engine, Phase
from langgraph_migration import build_graph


def first_moves(phase: Phase) -> Iterator[tuple[str, str, str]]:
    engine = Engine()
    engine.start("diagram", QUESTION)
    advance_job(engine, "diagram", phase, engine.clock.advance)
    events = build_graph(engine, InMemorySaver()).stream(
        {"run_id": "diagram", "phase": "ACTIVE"},
        {"configurable": {"thread_id": "diagram"}},
        stream_mode="tasks",
    )
    first, second, *_ = [*(event["name"] for event in events if "input" in event), "END"]
    yield "START", "", first
    yield first, phase.value, second


DIAGRAMS = {
    "original_input_09": Diagram(
        "Where the original input leads, for each phase that the job may be in",
        [move for phase in Phase if phase is not Phase.ACTIVE for move in first_moves(phase)],
        places={
            "START": (0.2, 0.75),
            "plan": (1, 0.75),
            "invoke": (2.6, 0),
            "review": (2.6, 0.75),
            "finalize": (2.6, 1.5),
            "END": (1, 1.9),
        },
    )
}

"""Where the Engine takes a job for each kind of proposal, read from real runs."""

from handrail.course.diagram import Diagram
from handrail.engine import QUESTION, Engine

PROPOSALS: list[object] = [
    {"tool": "lookup", "topic": "cafe"},
    {"draft": "Could you tell us more?", "cites": []},
    "Certainly!",
    {"tool": "erase", "topic": "cafe"},
    {"tool": "lookup", "topic": ["cafe"]},
    {"draft": "Lunch is free.", "cites": ["cafe"]},
]


def outcome(proposal: object) -> tuple[str, str, str]:
    engine = Engine(planner=lambda job: proposal)
    before = engine.start("diagram", QUESTION)
    after = engine.plan("diagram")
    label = (after.stop_reason or engine.history("diagram")[-1].kind).partition(":")[0]
    return before.phase.value, label, after.phase.value


DIAGRAMS = {
    "gate_02": Diagram(
        "What the Engine makes of a proposal: only two of its outcomes let the job go on",
        map(outcome, PROPOSALS),
        places={"ACTIVE": (1, 0), "RESERVED": (0, 0), "REVIEW": (2, 0), "STOPPED": (1, 1.4)},
    )
}

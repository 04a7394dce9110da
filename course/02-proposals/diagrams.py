"""Where the Engine takes a job for each kind of proposal, read from real runs."""

from handrail.authoring import Diagram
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
    engine.start("diagram", QUESTION)
    job = engine.plan("diagram")
    label = (job.stop_reason or engine.history("diagram")[-1].kind).partition(":")[0]
    return "a proposal", label, f"on to {job.phase}" if job.stop_reason is None else job.phase.value


DIAGRAMS = {
    "gate_02": Diagram(
        "What the Engine makes of a proposal: only two of its outcomes let the job go on",
        map(outcome, PROPOSALS),
        places={
            "a proposal": (1.2, 0),
            "on to RESERVED": (0, 0),
            "on to REVIEW": (2.4, 0),
            "STOPPED": (1.2, 1.4),
        },
    )
}

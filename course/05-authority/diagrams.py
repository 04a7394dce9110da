"""The part of the Engine's own table in which a person has the say."""

from handrail.authoring import Diagram
from handrail.engine import TRANSITIONS, Phase

DIAGRAMS = {
    "review_05": Diagram(
        "Every move from REVIEW onwards",
        [
            (phase.value, kind, following.value)
            for phase in (Phase.REVIEW, Phase.APPROVED)
            for kind, following in TRANSITIONS[phase].items()
        ],
        places={
            "REVIEW": (0, 0),
            "APPROVED": (1.1, 0),
            "FINALIZED": (2.2, 0),
            "REJECTED": (0, 1),
            "STOPPED": (1.1, 1),
        },
    )
}

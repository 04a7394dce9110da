"""The Engine's phases, read from its transition table."""

from handrail.authoring import Diagram
from handrail.engine import TRANSITIONS

DIAGRAMS = {
    "phases_01": Diagram(
        "The Engine's seven phases, and the events that move a job between them",
        [
            (phase.value, event, target.value)
            for phase, row in TRANSITIONS.items()
            for event, target in row.items()
        ],
        places={
            "ACTIVE": (1.1, 0),
            "RESERVED": (0, 0),
            "REVIEW": (2.1, 0),
            "APPROVED": (2.1, 1.4),
            "REJECTED": (3.1, 0),
            "FINALIZED": (3.1, 1.4),
            "STOPPED": (1.1, 1.4),
        },
        bends={("ACTIVE", "RESERVED"): 18, ("RESERVED", "ACTIVE"): 18},
    )
}

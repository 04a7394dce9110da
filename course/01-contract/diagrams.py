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
            "ACTIVE": (0.96, 0),
            "RESERVED": (0, 0),
            "REVIEW": (1.86, 0),
            "APPROVED": (1.86, 1.4),
            "REJECTED": (2.87, 0),
            "FINALIZED": (2.87, 1.4),
            "STOPPED": (0.96, 1.4),
        },
        bends={("ACTIVE", "RESERVED"): 18, ("RESERVED", "ACTIVE"): 18},
    )
}

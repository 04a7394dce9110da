"""The events that lead to a receipt, read from the history of a real run."""

from itertools import pairwise

from handrail.authoring import Diagram
from handrail.engine import QUESTION, Engine, Phase, decision_for, drive

engine = Engine()
engine.start("diagram", QUESTION)


def decide(request: dict[str, object]) -> object:
    return decision_for(request) | {"tick": engine.clock.now()}


drive(engine, "diagram", decide)
CHAIN = [
    event
    for event in engine.history("diagram")
    if event.phase in (Phase.REVIEW, Phase.APPROVED, Phase.FINALIZED)
]
LINKS = {"approved": "names the digest of", "finalized": "rests on"}

DIAGRAMS = {
    "evidence_06": Diagram(
        "The history that stands behind a receipt",
        [(later.kind, LINKS[later.kind], earlier.kind) for earlier, later in pairwise(CHAIN)],
        places={"finalized": (0, 0), "approved": (1.2, 0), "drafted": (2.7, 0)},
    )
}

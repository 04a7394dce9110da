"""The part of the assistant that a replay runs, read from its compiled graph."""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

from handrail.authoring import Diagram
from handrail.labs.replay import ASSISTANT, SETTINGS

STAGE_AFTER = {stage.node: stage.name for stage in ASSISTANT.stages}
EDGES = ASSISTANT.graph(InMemorySaver(), InMemoryStore(), SETTINGS).get_graph().edges

DIAGRAMS = {
    "stages_10": Diagram(
        "The nodes that a replay runs, and the stage that is observed after each",
        [
            (
                edge.source,
                STAGE_AFTER.get(edge.source, "fork here"),
                edge.target.strip("_").replace("end", "END"),
            )
            for edge in EDGES
            if edge.source in STAGE_AFTER or edge.target in STAGE_AFTER
        ],
        places={
            "listen": (0, 0),
            "retrieve": (1.1, 0),
            "select": (2.2, 0),
            "assemble": (2.2, 1),
            "answer": (1.1, 1),
            "END": (0, 1),
        },
    )
}

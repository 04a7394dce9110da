"""The contract between a graph and the Engine. `see` names a section of Lesson 7."""

from handrail.engine import Phase
from handrail.explore import Rule

SHAPE = Rule(
    "shape",
    "build_graph must return a compiled graph with the four nodes and the checkpointer",
    "The graph",
)
STATE = Rule(
    "state",
    "the state must hold the run id and the Engine's phase, as plain strings, and nothing more",
    "Who owns which state",
)
OWN_CALL = Rule(
    "own-call",
    "each node must make its own Engine call, and leave the rest to the Engine",
    "Who owns which state",
)
ROUTES = Rule("routes", "after each node the graph must follow the phase", "Every route", 2)
PAUSE = Rule(
    "pause",
    "review must pause with the Engine's request before anything is decided",
    "A resumed node starts over",
    2,
)
UNTOUCHED = Rule(
    "untouched",
    "the resume value must reach Engine.review once, exactly as it was sent",
    "A resume value is not an approval",
    2,
)
REFUSAL = Rule(
    "refusal",
    "a refused decision must leave the run open for another",
    "When a decision is refused",
    2,
)
RECOVERY = Rule(
    "recovery",
    "after a crash any node can meet any phase, and must follow it",
    "After a crash",
    2,
)

RULES = (SHAPE, STATE, OWN_CALL, ROUTES, PAUSE, UNTOUCHED, REFUSAL, RECOVERY)

NODE_FOR = {
    Phase.ACTIVE: "plan",
    Phase.RESERVED: "invoke",
    Phase.REVIEW: "review",
    Phase.APPROVED: "finalize",
}
NODES = tuple(NODE_FOR.values())

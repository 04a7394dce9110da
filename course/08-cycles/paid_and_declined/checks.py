"""Each kind of claim, with a crash before each call."""

from functools import partial
from types import SimpleNamespace

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import Thread

ONE_ROAD = Rule(
    "one-road", "a claim must take its own road, and only that", "One way out of a node", 3
)
OUTCOME = Rule("outcome", "the run must end with the claim's outcome", "One way out of a node")

RULES = (ONE_ROAD, OUTCOME)
FAULTS = 1
DEFINES = ("build_graph",)

CLAIM = "taxi-17"
CASES = {
    "a small claim arrives": ("small", True, ["pay"], "paid"),
    "a large, sound claim arrives": ("large", True, ["audit", "pay"], "paid"),
    "a large claim that will fail its audit arrives": (
        "large",
        False,
        ["audit", "decline"],
        "declined",
    ),
    "a duplicate arrives": ("duplicate", True, [], "ignored"),
    "a claim of the kind 'foreign' arrives": ("foreign", True, ["decline"], "declined"),
    "a claim of the kind 'pay' arrives": ("pay", True, ["decline"], "declined"),
    "a claim of the kind 'Small' arrives": ("Small", True, ["decline"], "declined"),
    "a claim of the kind '' arrives": ("", True, ["decline"], "declined"),
}


def scenario(world: World, code: Code) -> None:
    kind, sound, road, outcome = world.case("claim", CASES)
    due = ["classify", *road]
    replies = {"classify": kind, "audit": sound, "pay": None, "decline": None}
    made: list[str] = []

    def call(method: str, claim: object) -> object:
        world.crash_point(f"before {method}")
        made.append(method)
        world.note("office", f"{method}({claim!r}) returns {replies[method]!r}", Lane.OUTSIDE)
        world.require(ONE_ROAD, claim == CLAIM, f"the claim is {CLAIM!r}")
        world.require(ONE_ROAD, made == due[: len(made)], f"the calls should be just {due}")
        return replies[method]

    office = SimpleNamespace(**{method: partial(call, method) for method in replies})
    thread = Thread(world, lambda saver: code.load().build_graph(office, saver))
    world.require(ONE_ROAD, thread.graph.checkpointer, "the graph has no checkpointer")
    got = thread.send({"claim": CLAIM}).state.get("outcome")
    world.require(ONE_ROAD, made == due, f"the run ends, and the calls should be {due}")
    world.require(OUTCOME, got == outcome, f"the outcome is {got!r}, and should be {outcome!r}")

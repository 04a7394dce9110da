"""Carriers that accept and refuse, with a crash before each offer."""

from types import SimpleNamespace
from typing import Any

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import Thread

IN_TURN = Rule("in-turn", "each carrier must be asked once, in order", "A router only reads")
RECORD = Rule(
    "record", "the run must end with the booking and every refusal", "A router only reads"
)

RULES = (IN_TURN, RECORD)
FAULTS = 2
DEFINES = ("build_graph",)

CASES: dict[str, dict[str, str | None]] = {
    "the third carrier has room": {"Swift": "full", "Heron": "too heavy", "Mule": None, "Ox": None},
    "the first carrier has room": {"Mule": None, "Swift": None},
    "every carrier refuses": {"Heron": "full", "Swift": "full", "Ox": "on strike"},
    "a carrier refuses without a reason": {"Ox": "", "Swift": "full", "Heron": None},
}


def scenario(world: World, code: Code) -> None:
    replies = world.case("carriers", CASES)
    if world.choose("list", {"as it is": False, "the list of carriers is emptied": True}):
        replies = {}
    waiting = list(replies)
    due: dict[str, Any] = {"booked": None, "refusals": []}
    for carrier, reason in replies.items():
        if reason is None:
            due["booked"] = carrier
            del waiting[waiting.index(carrier) + 1 :]
            break
        due["refusals"].append(f"{carrier}: {reason}")

    def offer(carrier: str) -> str | None:
        world.crash_point("before an offer")
        expected = f"{waiting[0]!r} is next" if waiting else "nobody more should be asked"
        world.require(IN_TURN, waiting[:1] == [carrier], f"{carrier!r} is asked, but {expected}")
        reason = replies[waiting.pop(0)]
        world.note(carrier, "accepts" if reason is None else f"refuses: {reason!r}", Lane.OUTSIDE)
        return reason

    depot = SimpleNamespace(offer=offer)
    thread = Thread(world, lambda saver: code.load().build_graph(depot, saver))
    world.require(IN_TURN, thread.graph.checkpointer, "the graph has no checkpointer")
    state = thread.send({"carriers": list(replies)}).state
    got = {key: state[key] for key in due if key in state}
    world.require(RECORD, got == due, f"it ends with {got}, and should end with {due}")
    world.require(IN_TURN, not waiting, f"{waiting} were never asked")

"""Carriers that accept and refuse, with a crash before each offer.

A parcel is a dict from each carrier, in order, to what that carrier will reply.
"""

from types import SimpleNamespace
from typing import Any

from handrail.explore import Code, Lane, Rule, Sizes, Table, World, awkward_texts, near_twins, show
from handrail.testing import Thread, repeatable_config

IN_TURN = Rule("in-turn", "each carrier must be asked once, in order", "A router only reads")
RECORD = Rule(
    "record", "the run must end with the booking and every refusal", "A router only reads"
)

RULES = (IN_TURN, RECORD)
FAULTS = 2
DEFINES = ("build_graph",)

Parcel = dict[str, str | None]

PLAIN: dict[str, Parcel] = {
    "the third carrier has room": {"Swift": "full", "Heron": "too heavy", "Mule": None, "Ox": None},
    "the first carrier has room": {"Mule": None, "Swift": None},
    "every carrier refuses": {"Heron": "full", "Swift": "full", "Ox": "on strike"},
    "a carrier refuses without a reason": {"Ox": "", "Swift": "full", "Heron": None},
}
NAME = "Heron Air"
REASONS = ("", " ", "None", "ok", "accepted", "busy, try again", "timeout", *awkward_texts("Full"))
TRICKY: list[Parcel] = [
    *({twin: "full", NAME: "full"} for twin in [f"{NAME} Cargo", *near_twins(NAME)]),
    *({f"Van {number}": reason} for number, reason in enumerate(REASONS)),
    {"Caf\u00e9": "full", "Cafe\u0301": "full"},
    {"Ox": "Ox: try Mule: they have room", "Mule": "Mule"},
    {"Swift: North": "full", "Swift": "North: full"},
]
ALL_TRICKY = {carrier: reply for parcel in TRICKY for carrier, reply in parcel.items()}
TAKERS = ("None", "0", "__end__", "offer", " ", " ".join(awkward_texts(" Mule")))
UNUSUAL: list[list[Parcel]] = [
    [{}],
    [{"Ox": "full"}, {"Ox": None}, {"Mule": "full", "Ox": "closed"}, {}],
    [{"Ox": "full", "Mule": None}, {"Ox": None, "Mule": None}],
    [{"Heron Air": "full", "Heron": "full", "Mule": None}],
    # The last carrier decides whether anybody is left, so it must have twins of its own.
    [{"Heron Air": "full", "Heron": None}],
    [{"Heron: Air": "ask Heron", "heron": "full", "Heron ": "full", "Her": "full", "Heron": None}],
    *([{"Ox": "full", name: None, "Swift": None}] for name in TAKERS),
]
CONFUSABLE = Table(
    [
        *([parcel | {"Yak": None}] for parcel in TRICKY),
        [ALL_TRICKY | {"Yak": None}, dict(reversed(ALL_TRICKY.items()))],
    ],
    combined=True,
)


def expected(parcel: Parcel) -> tuple[list[str], dict[str, Any]]:
    """Who must be asked, and how the run must end."""
    asked, refusals = [], []
    for carrier, reason in parcel.items():
        asked.append(carrier)
        if reason is None:
            return asked, {"booked": carrier, "refusals": refusals}
        refusals.append(f"{carrier}: {reason}")
    return asked, {"booked": None, "refusals": refusals}


def scenario(world: World, code: Code) -> None:
    name = "the list of parcels"
    parcels = world.vary(name, None, UNUSUAL) or world.vary(name, None, CONFUSABLE)
    sizes = Sizes(130).stretched(code.numbers, 520)
    if count := 0 if parcels else world.vary("the number of carriers", 0, sizes, faults=1):
        parcels = [{f"Van {n}": "full" if n < count else None for n in range(1, count + 1)}]
    parcels = parcels or [world.case("carriers", PLAIN)]

    def offer(carrier: str) -> str | None:
        # A long run is slow, so it is crashed only once it has the most to lose.
        if not count or len(waiting) == 1:
            world.crash_point("before an offer")
        turn = f"{show(waiting[0])} is next" if waiting else "nobody more should be asked"
        world.require(IN_TURN, waiting[:1] == [carrier], f"{show(carrier)} is asked, but {turn}")
        reason = parcel[waiting.pop(0)]
        reply = "accepts" if reason is None else f"refuses: {show(reason)}"
        world.note("depot", f"{show(carrier)} {reply}", Lane.OUTSIDE)
        return reason

    depot = SimpleNamespace(offer=offer)
    thread = Thread(world, lambda saver: code.load().build_graph(depot, saver))
    world.require(IN_TURN, thread.graph.checkpointer, "the graph has no checkpointer")
    world.merge_crashes(lambda: (thread.durable_state(), number, waiting))
    for number, parcel in enumerate(parcels, start=1):
        if number > 1:
            world.note("", "the same graph gets the next parcel, on a new thread", Lane.OUTSIDE)
            thread.config = repeatable_config(f"thread-{number}")
        if len(parcel) > 4:
            del thread.config["recursion_limit"]
        waiting, due = expected(parcel)
        state = thread.send({"carriers": list(parcel)}).state
        for key, value in due.items():
            world.require(RECORD, key in state, f"it ends without the key {key!r}")
            wrong = f"it ends with {key} = {show(state[key])}, not {show(value)}"
            world.require(RECORD, state[key] == value, wrong)
        world.require(IN_TURN, not waiting, f"{show(waiting)} were never asked")

"""Plays three journeys with stray messages slipped in, then odd journeys and more parcels."""

from collections.abc import Iterator
from itertools import product
from types import ModuleType

from handrail.explore import Code, Lane, Rule, Sequences, Sizes, World, awkward_texts, show

SECTION = "Final phases stay final"
MOVES = Rule("moves", "a parcel must move as the table says", "One phase, one table")
FINAL = Rule("final", "nothing may change a parcel whose phase is final", SECTION)
OUT_OF_TURN = Rule("out-of-turn", "a message in the wrong phase must change nothing", SECTION)
REFUND = Rule("refund", "a refund is paid once, as a parcel is lost or cancelled", SECTION)
ANSWER = Rule("answer", "a method must say whether its message belonged", SECTION)

RULES = (MOVES, FINAL, OUT_OF_TURN, REFUND, ANSWER)
FAULTS = 2
DEFINES = ("Parcel",)

Message = tuple[str, ...]

TABLE = {
    "BOOKED": {"scan": "IN_TRANSIT", "cancel": "CANCELLED"},
    "IN_TRANSIT": {"scan": "IN_TRANSIT", "deliver": "DELIVERED", "lose": "LOST"},
}
LEEDS, YORK = ("scan", "Leeds"), ("scan", "York")
DELIVER, LOSE, CANCEL = ("deliver",), ("lose",), ("cancel",)
JOURNEYS: dict[str, list[Message]] = {
    "a parcel is booked; two scans and a delivery are due": [LEEDS, YORK, DELIVER],
    "a parcel is booked; a scan and a report of loss are due": [LEEDS, LOSE],
    "a parcel is booked; a cancellation is due": [CANCEL],
}
STRAYS: dict[str, Message] = {
    "no stray message": (),
    "a stray scan arrives": ("scan", "Hull"),
    "a stray report of delivery arrives": DELIVER,
    "a stray report of loss arrives": LOSE,
    "a stray cancellation arrives": CANCEL,
}
HISTORIES = Sequences([LEEDS, YORK, ("scan", "sender"), DELIVER, LOSE, CANCEL], 10, count=84)


def odd_journeys() -> Iterator[tuple[str, list[Message]]]:
    for place, end in product(("sender", "recipient", "", "LOST", "Leeds"), (DELIVER, LOSE)):
        scan = ("scan", place)
        label = f"a parcel is scanned at {place!r} again and again; {end[0]}() is due"
        yield label, [scan, CANCEL, scan, YORK, scan, end, scan, DELIVER, LOSE, CANCEL]
    yield "a parcel goes to and fro", [LEEDS, YORK] * 4 + [DELIVER]
    for place in awkward_texts("Leeds"):
        yield f"a parcel is scanned at {show(place)}", [LEEDS, ("scan", place), LOSE]
    for label, journey in JOURNEYS.items():
        before, after = [DELIVER, LOSE] * 12, [LEEDS, DELIVER, LOSE, CANCEL] * 12
        yield f"{label}, among dozens of strays", [*before, *journey, *after]


ODD_JOURNEYS = dict(odd_journeys())
LATER_PARCELS = {f"two more times, {label}": journey for label, journey in JOURNEYS.items()}


class Customer:
    def __init__(self, world: World, name: str) -> None:
        self.world, self.name = world, name
        self.paid = self.due = 0

    def refund(self) -> None:
        self.paid += 1
        self.world.note("bank", f"pays a refund to {self.name}", Lane.OUTSIDE)


class Carrier:
    """Sends messages to one of the learner's parcels, and knows where it ought to be."""

    def __init__(self, world: World, learner: ModuleType, customer: Customer) -> None:
        self.world, self.customer = world, customer
        self.phase, self.place = "BOOKED", "sender"
        self.parcel = learner.Parcel(customer.refund)
        self.judge(MOVES)

    def send(self, name: str, *places: str) -> None:
        world, target = self.world, TABLE.get(self.phase, {}).get(name)
        rule = MOVES if target else OUT_OF_TURN if self.phase in TABLE else FINAL
        call = f"{name}({', '.join(map(show, places))})"
        world.note("carrier", f"calls {call} on a parcel that is {self.phase}", Lane.OUTSIDE)
        with world.blame(rule):
            answer = getattr(self.parcel, name)(*places)
        if target:
            self.phase = target
            self.place = "recipient" if name == "deliver" else places[0] if places else self.place
            self.customer.due += target in ("LOST", "CANCELLED")
        self.judge(rule)
        belonged = target is not None
        world.require(ANSWER, answer is belonged, f"it returned {show(answer)}, not {belonged}")

    def judge(self, rule: Rule, which: str = "it") -> None:
        phase, place = getattr(self.parcel, "phase", None), getattr(self.parcel, "place", None)
        if (phase, place) != (self.phase, self.place):
            found, wanted = f"{phase!s:.40} at {show(place)}", f"{self.phase} at {show(self.place)}"
            self.world.fail(rule, f"{which} is now {found}, not {wanted}")
        name, paid, due = self.customer.name, self.customer.paid, self.customer.due
        self.world.require(REFUND, paid == due, f"refunds paid to {name}: {paid}; due: {due}")


def scenario(world: World, code: Code) -> None:
    learner, customer = code.load(), Customer(world, "the customer")
    unusual = world.vary("the list of messages", [], HISTORIES)
    unusual = world.vary("journey", unusual, ODD_JOURNEYS)
    if count := world.vary("the number of scans, and then of losses", 0, Sizes(1100)):
        unusual = [("scan", f"depot {number}") for number in range(count)] + [LOSE] * count
    journey = unusual or world.case("journey", JOURNEYS)
    carrier = Carrier(world, learner, customer)
    # A second parcel exposes whatever is kept on the class or in a global.
    bystander = Carrier(world, learner, Customer(world, "another customer"))
    for message in (*journey, None):
        while not unusual and (stray := world.choose("stray", STRAYS)):
            carrier.send(*stray)
        if message:
            carrier.send(*message)
    bystander.judge(MOVES, "another parcel, which has had no message,")

    if later := world.vary("later parcels", [], LATER_PARCELS):
        for each in (bystander, Carrier(world, learner, customer)):
            world.note("", f"the next messages are for a parcel of {each.customer.name}")
            for message in later:
                each.send(*message)
        carrier.judge(FINAL, "the first parcel")

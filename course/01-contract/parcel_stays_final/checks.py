"""Plays three journeys, with stray messages slipped in before, between and after their own."""

from handrail.explore import NO_ERROR, Code, Lane, Rule, World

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
JOURNEYS: dict[str, list[Message]] = {
    "a parcel is booked; two scans and a delivery are due": [
        ("scan", "Leeds"),
        ("scan", "York"),
        ("deliver",),
    ],
    "a parcel is booked; a scan and a report of loss are due": [("scan", "Leeds"), ("lose",)],
    "a parcel is booked; a cancellation is due": [("cancel",)],
}
STRAYS: dict[str, Message] = {
    "no stray message": (),
    "a stray scan arrives": ("scan", "Hull"),
    "a repeated scan arrives": ("scan", "Leeds"),
    "a stray scan from the sender's own address arrives": ("scan", "sender"),
    "a stray report of delivery arrives": ("deliver",),
    "a stray report of loss arrives": ("lose",),
    "a stray cancellation arrives": ("cancel",),
}


class Carrier:
    """Sends messages to the learner's parcel, and knows where it ought to be."""

    def __init__(self, world: World, code: Code) -> None:
        self.world = world
        self.phase, self.place, self.refunds = "BOOKED", "sender", 0
        with world.blame(NO_ERROR):
            learner = code.load()
            self.parcel = learner.Parcel(self.refund)
            # A second parcel exposes whatever is kept on the class or in a global.
            learner.Parcel(self.refund_a_stranger)
        self.judge(MOVES)

    def refund(self) -> None:
        self.refunds += 1
        self.world.note("bank", "pays a refund", Lane.OUTSIDE)

    def refund_a_stranger(self) -> None:
        self.world.fail(REFUND, "your code calls the refund of another parcel, booked after it")

    def send(self, name: str, *places: str) -> None:
        world, target = self.world, TABLE.get(self.phase, {}).get(name)
        rule = MOVES if target else OUT_OF_TURN if self.phase in TABLE else FINAL
        call = f"{name}({', '.join(map(repr, places))})"
        world.note("carrier", f"calls {call} on a parcel that is {self.phase}", Lane.OUTSIDE)
        with world.blame(rule):
            answer = getattr(self.parcel, name)(*places)
        if target:
            self.phase = target
            self.place = "recipient" if name == "deliver" else places[0] if places else self.place
        self.judge(rule)
        belonged = target is not None
        world.require(ANSWER, answer is belonged, f"it returned {answer!r:.80}, not {belonged}")

    def judge(self, rule: Rule) -> None:
        phase, place = (getattr(self.parcel, name, None) for name in ("phase", "place"))
        self.world.require(
            rule,
            (phase, place) == (self.phase, self.place),
            f"it is now {phase!s:.40} at {place!r:.40}, not {self.phase} at {self.place!r}",
        )
        due = int(self.phase in ("LOST", "CANCELLED"))
        self.world.require(REFUND, self.refunds == due, f"refunds paid: {self.refunds}; due: {due}")


def scenario(world: World, code: Code) -> None:
    journey = world.case("journey", JOURNEYS)
    carrier = Carrier(world, code)
    for message in (*journey, None):
        while stray := world.choose("stray", STRAYS):
            carrier.send(*stray)
        if message:
            carrier.send(*message)

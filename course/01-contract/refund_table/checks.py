"""Tries every event in every phase, then names that are nearly right, then moves in a row."""

from collections.abc import Iterator
from itertools import product
from types import ModuleType

from handrail.explore import Code, Lane, Rule, Sequences, World, awkward_texts, near_twins, show

SECTION = "One phase, one table"
LEGAL = Rule("legal", "a move in the policy must give the next phase", SECTION)
ILLEGAL = Rule("illegal", "a move that is not in the policy must raise IllegalMove", SECTION)
SAYS_WHY = Rule("says-why", "an IllegalMove must name the phase and the event", SECTION)

RULES = (LEGAL, ILLEGAL, SAYS_WHY)
FAULTS = 0
DEFINES = ("advance", "IllegalMove")

Move = tuple[str, str]

POLICY = {
    ("REQUESTED", "approve"): "APPROVED",
    ("REQUESTED", "decline"): "DECLINED",
    ("REQUESTED", "query"): "WAITING",
    ("WAITING", "reply"): "REQUESTED",
    ("WAITING", "expire"): "DECLINED",
    ("APPROVED", "pay"): "PAID",
    ("APPROVED", "bounce"): "APPROVED",
}
PHASES = ("REQUESTED", "WAITING", "APPROVED", "PAID", "DECLINED", "ARCHIVED")
EVENTS = ("pay", "approve", "decline", "query", "reply", "expire", "bounce", "shred")
PLAIN = list(dict.fromkeys([*POLICY, *product(PHASES, EVENTS)]))
STRANGERS = ("", "*", "cancel", "reject", "retry", "get", "__doc__", "  so  Spaced  ")


def misspelt_moves() -> Iterator[Move]:
    for phase, event in POLICY:
        yield from product(near_twins(phase), [event])
        yield from product([phase], (*near_twins(event), POLICY[phase, event]))
        yield from ((event, phase), (phase + event, ""), (phase[:-1], phase[-1] + event))
    yield from product(PHASES, STRANGERS)
    yield from product(STRANGERS, (*EVENTS, ""))
    yield from zip(awkward_texts("Paid"), awkward_texts("Shred"), strict=True)


MISSPELT = list(dict.fromkeys(misspelt_moves()))
CALLS = {f"the desk calls advance{move}": move for move in PLAIN}
HISTORIES = Sequences(PLAIN[:9], longest=6, count=180)
LONG_DAYS = {
    "one process is asked about every pair, twice over": PLAIN * 2,
    "one process makes each legal move 13 times": [*POLICY] * 13,
    "a payment bounces 1,100 times": [("APPROVED", "bounce")] * 1100,
}


def is_named(name: str, message: str) -> bool:
    """Whether a message holds the name. One that repr would escape may be written in any way."""
    return name in message or not name.isprintable() or "\\" in repr(name)


def judge(world: World, learner: ModuleType, move: Move) -> None:
    if wanted := POLICY.get(move):
        with world.blame(LEGAL):
            got = learner.advance(*move)
        world.require(LEGAL, got == wanted, f"your code returned {show(got)}, not {wanted!r}")
        return
    world.note("", "the policy has no such move")
    with world.blame(ILLEGAL):
        try:
            got = learner.advance(*move)
        except learner.IllegalMove as error:
            named = all(is_named(name, str(error)) for name in move)
            world.require(SAYS_WHY, named, f"your IllegalMove says only {show(str(error))}")
        else:
            world.fail(ILLEGAL, f"your code returned {show(got)}")


def scenario(world: World, code: Code) -> None:
    learner = code.load()
    moves = (
        world.vary("the list of moves", [], HISTORIES)
        or world.vary("a long day", [], LONG_DAYS)
        or [world.vary("the move", (), MISSPELT) or world.case("move", CALLS)]
    )
    for move in moves:
        if len(moves) > 1:
            world.note("the desk", f"calls advance{move}", Lane.OUTSIDE)
        judge(world, learner, move)

"""Hands the learner's test right implementations, and ones that are wrong in a single pair."""

from collections.abc import Callable, Iterator
from itertools import product

from handrail.explore import Code, Lane, Rule, World, empty_values, exceptions, judge_test, show

SECTION = "Test the whole table"
ACCEPTS = Rule("accepts", "your test must accept a right implementation", SECTION)
LEGAL = Rule("legal-moves", "your test must catch a legal move that goes wrong", SECTION)
ILLEGAL = Rule("illegal-moves", "your test must catch an illegal move that is allowed", SECTION)
ERROR = Rule("right-error", "your test must catch a refusal of the wrong kind", SECTION)

RULES = (ACCEPTS, LEGAL, ILLEGAL, ERROR)
FAULTS = 0
DEFINES = ("check",)

Pair = tuple[str, str]
Advance = Callable[[str, str], object]
Version = tuple[str, tuple[Rule, Advance]]

PHASES = ("SHELVED", "LENT", "OVERDUE", "LOST")
EVENTS = ("lend", "renew", "return", "lapse", "write_off")
TABLE = {
    ("SHELVED", "lend"): "LENT",
    ("LENT", "renew"): "LENT",
    ("LENT", "return"): "SHELVED",
    ("LENT", "lapse"): "OVERDUE",
    ("OVERDUE", "return"): "SHELVED",
    ("OVERDUE", "write_off"): "LOST",
}
PAIRS = list(dict.fromkeys([*TABLE, *product(PHASES, EVENTS)]))
CRASHES = list(dict.fromkeys(map(type, exceptions(but=ValueError))))


class NotAllowed(ValueError):
    """A refusal of the right kind, under another name."""


class NoSuchMove(KeyError, ValueError):
    """A refusal of the right kind that is of another kind as well."""


def right(phase: str, event: str) -> str:
    if (phase, event) not in TABLE:
        raise ValueError(f"no {event} in {phase}")
    return TABLE[phase, event]


def changed(applies: Callable[[Pair], bool], outcome: object, *message: str) -> Advance:
    """An implementation that gives `outcome` for some pairs, or raises it if it is a class."""

    def advance(phase: str, event: str) -> object:
        if not applies((phase, event)):
            return right(phase, event)
        if isinstance(outcome, type):
            raise outcome(*message)
        return outcome

    return advance


def refusing(error: type[ValueError], *message: str) -> Advance:
    return changed(lambda pair: pair not in TABLE, error, *message)


RIGHT: dict[str, Advance] = {
    "is right": right,
    "is right, and refuses with a subclass": refusing(NotAllowed, "not now"),
    "is right, and refuses with no message": refusing(ValueError),
    "is right, and its ValueError is a KeyError too": refusing(NoSuchMove, "no"),
    "is right, and uses a subclass only in LOST": changed(lambda p: p[0] == "LOST", NotAllowed),
    "is right, and makes new strings": lambda phase, event: "".join(right(phase, event)),
    "is right, and raises KeyError for other names": changed(lambda p: p not in PAIRS, KeyError),
    "is right, and returns None for other names": changed(lambda p: p not in PAIRS, None),
}


def broken(pair: Pair, outcome: object) -> Version:
    raises = isinstance(outcome, type)
    rule = LEGAL if pair in TABLE else ERROR if raises else ILLEGAL
    does = f"raises {outcome.__name__}" if isinstance(outcome, type) else f"returns {show(outcome)}"
    advance = changed(pair.__eq__, outcome, f"no {pair[1]} in {pair[0]}")
    return f"wrongly {does} for {pair}", (rule, advance)


def plain_versions() -> Iterator[Version]:
    yield from ((label, (ACCEPTS, advance)) for label, advance in RIGHT.items())
    for pair in PAIRS:
        outcomes = (*PHASES, ValueError) if pair in TABLE else (pair[0], *PHASES, None, KeyError)
        yield from (broken(pair, each) for each in outcomes if each != TABLE.get(pair))


def unusual_versions() -> Iterator[Version]:
    for pair in PAIRS:
        outcomes = [None, *empty_values(), True, "MISSING", ValueError("no"), *CRASHES]
        if phase := TABLE.get(pair):
            outcomes += [phase.lower(), f"{phase} ", f"UN{phase}", phase[:-1], [phase], NotAllowed]
        yield from (broken(pair, outcome) for outcome in outcomes)


PLAIN, UNUSUAL = (
    {f"your test is given an advance that {label}": row for label, row in versions}
    for versions in (plain_versions(), unusual_versions())
)


def scenario(world: World, code: Code) -> None:
    check = code.load().check

    def judge(rule: Rule, advance: Advance) -> None:
        judge_test(world, rule, lambda: check(advance), on_right=rule is ACCEPTS)

    if world.vary("the process", False, {"one process tests each advance, twice over": True}):
        for label in [*PLAIN, *reversed(PLAIN)]:
            world.note("", label, Lane.OUTSIDE)
            judge(*PLAIN[label])
    else:
        judge(*world.vary("advance", (), UNUSUAL) or world.case("advance", PLAIN))

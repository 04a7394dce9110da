"""Hands the learner's test two right implementations, then each that is wrong in one pair."""

from collections.abc import Callable, Iterator
from itertools import product

from handrail.explore import Code, Rule, World, judge_test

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

PHASES = ("SHELVED", "LENT", "OVERDUE", "LOST")
EVENTS = ("lend", "renew", "return", "lapse", "write_off")
TABLE: dict[Pair, object] = {
    ("SHELVED", "lend"): "LENT",
    ("LENT", "renew"): "LENT",
    ("LENT", "return"): "SHELVED",
    ("LENT", "lapse"): "OVERDUE",
    ("OVERDUE", "return"): "SHELVED",
    ("OVERDUE", "write_off"): "LOST",
}


class NotAllowed(ValueError):
    """A refusal of the right kind, under another name."""


def implementation(changes: dict[Pair, object], refusal: type[Exception] = ValueError) -> Advance:
    table = TABLE | changes

    def advance(phase: str, event: str) -> object:
        outcome = table.get((phase, event), refusal)
        if isinstance(outcome, type):
            raise outcome(f"no {event} in {phase}" if refusal is ValueError else "not now")
        return outcome

    return advance


def versions() -> Iterator[tuple[str, tuple[Rule, Advance]]]:
    yield "is right", (ACCEPTS, implementation({}))
    yield "is right, and refuses with a subclass", (ACCEPTS, implementation({}, NotAllowed))
    for pair in dict.fromkeys([*TABLE, *product(PHASES, EVENTS)]):
        wrong: dict[object, Rule]
        if pair in TABLE:
            wrong = {each: LEGAL for each in (*PHASES, ValueError) if each != TABLE[pair]}
        else:
            wrong = dict.fromkeys((pair[0], *PHASES, None, False), ILLEGAL)
            wrong |= dict.fromkeys((KeyError, TypeError, AssertionError), ERROR)
        for outcome, rule in wrong.items():
            does = (
                f"raises {outcome.__name__}" if isinstance(outcome, type) else f"returns {outcome}"
            )
            yield f"wrongly {does} for {pair}", (rule, implementation({pair: outcome}))


VERSIONS = {f"your test is given an advance that {label}": row for label, row in versions()}


def scenario(world: World, code: Code) -> None:
    rule, advance = world.case("implementation", VERSIONS)
    check = code.load().check
    judge_test(world, rule, lambda: check(advance), on_right=rule is ACCEPTS)

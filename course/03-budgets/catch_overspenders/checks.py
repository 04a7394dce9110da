"""Hands the learner's test right retry helpers in several styles, then ones with one bug each."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from handrail.explore import Code, Rule, World, judge_test

SECTION = "Count from the outside"
RIGHT = Rule("right-one", "your test must accept a right implementation", SECTION)
OVER = Rule("overspends", "your test must catch an attempt too many", SECTION)
UNDER = Rule("underspends", "your test must catch a retry that gives up early", SECTION)
REPORTS = Rule("reports", "your test must catch a wrong result", SECTION)
RUNAWAY = Rule("runaway", "your test must catch a retry that never stops, and not hang", SECTION)

RULES = (RIGHT, OVER, UNDER, REPORTS, RUNAWAY)
FAULTS = 0
DEFINES = ("check",)

PATIENCE = 1000
NO_LIMIT = 10**9

Attempt = Callable[[], bool]
Retry = Callable[[Attempt, int], bool]


class Call(NamedTuple):
    """One call of retry so far. Each attempt is a letter: Success, False or Timeout."""

    limit: int
    made: str
    earlier: list["Call"]


class Version(NamedTuple):
    """How one retry behaves. The defaults are right."""

    rule: Rule
    allowed: Callable[[Call], int] = lambda call: call.limit
    stops: Callable[[Call], bool] = lambda call: "S" in call.made
    reports: Callable[[Call], bool] = lambda call: "S" in call.made


def less_earlier(spent: Callable[[Call, Call], int]) -> Version:
    return Version(UNDER, lambda call: call.limit - sum(spent(old, call) for old in call.earlier))


VERSIONS = {
    "is right": Version(RIGHT),
    "makes one attempt too many": Version(OVER, lambda call: call.limit + 1),
    "takes a limit of 0 for 1": Version(OVER, lambda call: max(call.limit, 1)),
    "goes on after a success": Version(OVER, stops=lambda call: False),
    "stops one attempt early": Version(UNDER, lambda call: call.limit - 1),
    "gives up at the first timeout": Version(UNDER, stops=lambda c: c.made.endswith(("S", "T"))),
    "takes what earlier calls spent off the limit": less_earlier(lambda old, _: len(old.made)),
    "returns True with no success": Version(REPORTS, reports=lambda call: True),
    "returns False if the last allowed attempt succeeds": Version(
        REPORTS, reports=lambda call: "S" in call.made[: call.limit - 1]
    ),
    "never stops while attempts return False": Version(
        RUNAWAY, lambda call: call.limit + call.made.count("F")
    ),
    "does not count timeouts": Version(RUNAWAY, lambda call: call.limit + call.made.count("T")),
    "takes a limit of 0 for no limit": Version(RUNAWAY, lambda call: call.limit or NO_LIMIT),
}
SITUATIONS: dict[str, Callable[[Call], bool]] = {
    "with a limit of 1": lambda call: call.limit == 1,
    "with a limit of 2": lambda call: call.limit == 2,
    "with a limit of 3": lambda call: call.limit == 3,
    "after a False": lambda call: "F" in call.made,
    "after a timeout": lambda call: "T" in call.made,
    "after a False and then a timeout": lambda call: "FT" in call.made,
    "after a timeout and then a False": lambda call: "TF" in call.made,
}


def only(when: Callable[[Call], bool]) -> dict[str, Version]:
    """The usual bugs, each of which shows in one situation alone."""
    return {
        "makes one attempt too many": Version(OVER, lambda call: call.limit + when(call)),
        "stops one attempt early": Version(UNDER, lambda call: call.limit - when(call)),
        "returns True with no success": Version(
            REPORTS, reports=lambda call: "S" in call.made or when(call)
        ),
        "returns False if the last allowed attempt succeeds": Version(
            REPORTS, reports=lambda call: "S" in call.made[: call.limit - when(call)]
        ),
        "never stops": Version(RUNAWAY, lambda call: NO_LIMIT if when(call) else call.limit),
    }


SUBTLE_VERSIONS = {
    "makes one attempt too many, and ignores its outcome": Version(
        OVER, lambda call: call.limit + 1, reports=lambda call: "S" in call.made[: call.limit]
    ),
    "takes a limit of 0 for 1, and then returns False": Version(
        OVER, lambda call: max(call.limit, 1), reports=lambda call: "S" in call.made[: call.limit]
    ),
    "makes one more attempt after a success": Version(OVER, stops=lambda c: "S" in c.made[:-1]),
    "goes on until a second success": Version(OVER, stops=lambda call: call.made.count("S") > 1),
    "goes on after a success that followed a failure": Version(
        OVER, stops=lambda call: call.made.startswith("S")
    ),
    "goes on after a first success": Version(OVER, stops=lambda call: "S" in call.made[1:]),
    "takes the failures of earlier calls off the limit": less_earlier(
        lambda old, _: len(old.made.rstrip("S"))
    ),
    "takes what earlier calls with the same limit spent off the limit": less_earlier(
        lambda old, call: len(old.made) if old.limit == call.limit else 0
    ),
    "returns True for a limit of 0": Version(
        REPORTS, reports=lambda c: "S" in c.made or not c.made
    ),
    "returns True if the last attempt timed out": Version(
        REPORTS, reports=lambda call: call.made.endswith(("S", "T"))
    ),
} | {
    f"{bug}, but only {situation}": version
    for situation, when in SITUATIONS.items()
    for bug, version in only(when).items()
}


def build(world: World, version: Version) -> Retry:
    earlier: list[Call] = []

    def retry(attempt: Attempt, limit: int) -> bool:
        call = Call(limit, "", earlier)
        while len(call.made) < version.allowed(call) and not version.stops(call):
            if version.rule is RUNAWAY and len(call.made) >= PATIENCE + limit:
                world.fail(RUNAWAY, f"after {PATIENCE:,} attempts your test has still not objected")
            outcome = "T"
            with suppress(TimeoutError):
                outcome = "S" if attempt() else "F"
            call = Call(limit, call.made + outcome, earlier)
        earlier.append(call)
        return version.reports(call)

    return retry


def strict_retry(attempt: Attempt, limit: int) -> bool:
    """Right, and refuses all that the task leaves open."""
    if type(limit) is not int or limit < 0:
        raise ValueError(f"the limit must be a whole number from 0 up, not {limit!r}")
    for _ in range(limit):
        with suppress(TimeoutError):
            outcome = attempt()
            if type(outcome) is not bool:
                raise TypeError(f"an attempt must return True or False, not {outcome!r}")
            if outcome:
                return True
    return False


def labelled(versions: dict[str, Version]) -> dict[str, Version]:
    return {f"your test is given a retry that {label}": row for label, row in versions.items()}


def scenario(world: World, code: Code) -> None:
    check, right = code.load().check, VERSIONS["is right"]
    styles = {
        "your test is given a right retry that refuses what the task leaves open": strict_retry,
        "your test is given a right retry that has no __name__": partial(strict_retry),
    }
    if retry := world.vary("style", None, styles):
        judge_test(world, RIGHT, lambda: check(retry), on_right=True)
        return
    version = world.vary("bug", None, labelled(SUBTLE_VERSIONS))
    version = version or world.case("implementation", labelled(VERSIONS))

    def judge(version: Version) -> None:
        retry = build(world, version)
        judge_test(world, version.rule, lambda: check(retry), on_right=version is right)

    judge(version)
    world.note("", "then, in the same process, it is given a right retry")
    judge(right)
    world.note("", "and then the first kind again")
    judge(version)

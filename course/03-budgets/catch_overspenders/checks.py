"""Hands the learner's test right retry helpers in several styles, then ones with one bug each."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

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


@dataclass
class Call:
    """One call of retry so far. `outcomes` has True, False, or None for a timeout."""

    limit: int
    earlier: list["Call"]
    outcomes: list[bool | None] = field(default_factory=list)
    falses: int = 0
    timeouts: int = 0
    successes: int = 0

    @property
    def made(self) -> int:
        return len(self.outcomes)

    def spent_before(self, counts: Callable[["Call"], int]) -> int:
        return sum(map(counts, self.earlier))


@dataclass(frozen=True)
class Version:
    """How one retry behaves. The defaults are right."""

    rule: Rule
    allowed: Callable[[Call], int] = lambda call: call.limit
    stops: Callable[[Call], object] = lambda call: call.successes
    reports: Callable[[Call], bool] = lambda call: call.successes > 0


VERSIONS = {
    "is right": Version(RIGHT),
    "makes one attempt too many": Version(OVER, lambda call: call.limit + 1),
    "takes a limit of 0 for 1": Version(OVER, lambda call: max(call.limit, 1)),
    "goes on after a success": Version(OVER, stops=lambda call: False),
    "stops one attempt early": Version(UNDER, lambda call: call.limit - 1),
    "gives up at the first timeout": Version(UNDER, stops=lambda c: c.successes or c.timeouts),
    "takes what earlier calls spent off the limit": Version(
        UNDER, lambda call: call.limit - call.spent_before(lambda old: old.made)
    ),
    "returns True with no success": Version(REPORTS, reports=lambda call: True),
    "returns False if the last allowed attempt succeeds": Version(
        REPORTS, reports=lambda call: call.successes > 0 and call.made < call.limit
    ),
    "never stops while attempts return False": Version(RUNAWAY, lambda c: c.limit + c.falses),
    "does not count timeouts": Version(RUNAWAY, lambda call: call.limit + call.timeouts),
    "takes a limit of 0 for no limit": Version(RUNAWAY, lambda call: call.limit or NO_LIMIT),
}
# The same bugs, where they show less often.
SUBTLE_VERSIONS = {
    "makes one attempt too many, unless the limit is 0": Version(
        OVER, lambda call: call.limit and call.limit + 1
    ),
    "makes one attempt too many, and ignores its outcome": Version(
        OVER, lambda call: call.limit + 1, reports=lambda c: True in c.outcomes[: c.limit]
    ),
    "makes one attempt too many after a timeout": Version(
        OVER, lambda call: call.limit + (call.timeouts > 0)
    ),
    "makes one attempt too many after a False": Version(
        OVER, lambda call: call.limit + (call.falses > 0)
    ),
    "takes a limit of 0 for 1, and then returns False": Version(
        OVER, lambda call: max(call.limit, 1), reports=lambda c: c.successes > 0 and c.limit > 0
    ),
    "makes one more attempt after a success, if the limit allows": Version(
        OVER, stops=lambda call: True in call.outcomes[:-1]
    ),
    "goes on until a second success": Version(OVER, stops=lambda call: call.successes > 1),
    "stops one attempt early, unless the limit is 1": Version(
        UNDER, lambda call: call.limit - (call.limit > 1)
    ),
    "stops one attempt early if the limit is 3": Version(
        UNDER, lambda call: call.limit - (call.limit == 3)
    ),
    "stops one attempt early after a timeout": Version(
        UNDER, lambda call: call.limit - (call.timeouts > 0)
    ),
    "stops one attempt early after a False": Version(
        UNDER, lambda call: call.limit - (call.falses > 0)
    ),
    "takes the failures of earlier calls off the limit": Version(
        UNDER, lambda call: call.limit - call.spent_before(lambda old: old.made - old.successes)
    ),
    "takes what earlier calls with the same limit spent off the limit": Version(
        UNDER, lambda c: c.limit - c.spent_before(lambda old: old.made * (old.limit == c.limit))
    ),
    "returns True for a limit of 0": Version(
        REPORTS, reports=lambda call: call.successes > 0 or call.limit == 0
    ),
    "returns True if it made any attempt": Version(REPORTS, reports=lambda call: call.made > 0),
    "returns True if the last attempt timed out": Version(
        REPORTS, reports=lambda call: call.outcomes[-1:] in ([True], [None])
    ),
    "returns False if the last allowed attempt succeeds, after a timeout": Version(
        REPORTS, reports=lambda c: c.successes > 0 and not (c.made == c.limit and c.timeouts)
    ),
    "returns False if the last allowed attempt succeeds, after a False": Version(
        REPORTS, reports=lambda c: c.successes > 0 and not (c.made == c.limit and c.falses)
    ),
    "never stops once an attempt has returned False": Version(
        RUNAWAY, lambda call: NO_LIMIT if call.falses else call.limit
    ),
    "never stops once an attempt has timed out": Version(
        RUNAWAY, lambda call: NO_LIMIT if call.timeouts else call.limit
    ),
}


def build(world: World, version: Version) -> Retry:
    earlier: list[Call] = []

    def retry(attempt: Attempt, limit: int) -> bool:
        call = Call(limit, earlier)
        while call.made < version.allowed(call) and not version.stops(call):
            if version.rule is RUNAWAY and call.made >= PATIENCE + limit:
                world.fail(RUNAWAY, f"after {PATIENCE:,} attempts your test has still not objected")
            outcome = None
            with suppress(TimeoutError):
                outcome = bool(attempt())
            call.outcomes.append(outcome)
            call.successes += outcome is True
            call.falses += outcome is False
            call.timeouts += outcome is None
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
        "your test is given a right retry that is a functools.partial": partial(
            build(world, right)
        ),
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

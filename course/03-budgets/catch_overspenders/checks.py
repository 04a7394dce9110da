"""Hands the learner's test a right retry helper, then helpers with one bug each."""

from collections.abc import Callable
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Version:
    """How one retry behaves. The defaults are right."""

    rule: Rule
    allowed: Callable[[int], int] = lambda limit: limit
    false_costs: int = 1
    timeout_costs: int = 1
    stops_at_success: bool = True
    shares_the_count: bool = False
    reports: Callable[[bool, int], bool] = lambda succeeded, left: succeeded


VERSIONS = {
    "is right": Version(RIGHT),
    "makes one attempt too many": Version(OVER, lambda limit: limit + 1),
    "takes a limit of 0 for 1": Version(OVER, lambda limit: max(limit, 1)),
    "goes on after a success": Version(OVER, stops_at_success=False),
    "stops one attempt early": Version(UNDER, lambda limit: limit - 1),
    "gives up at the first timeout": Version(UNDER, timeout_costs=10**9),
    "takes what earlier calls spent off the limit": Version(UNDER, shares_the_count=True),
    "returns True with no success": Version(REPORTS, reports=lambda succeeded, left: True),
    "returns False if the last allowed attempt succeeds": Version(
        REPORTS, reports=lambda succeeded, left: succeeded and left > 0
    ),
    "never stops while attempts return False": Version(RUNAWAY, false_costs=0),
    "does not count timeouts": Version(RUNAWAY, timeout_costs=0),
    "takes a limit of 0 for no limit": Version(RUNAWAY, lambda limit: limit or 10**9),
}
ROWS = {f"your test is given a retry that {label}": row for label, row in VERSIONS.items()}


def implementation(world: World, version: Version) -> Callable[[Callable[[], bool], int], bool]:
    earlier = 0

    def retry(attempt: Callable[[], bool], limit: int) -> bool:
        nonlocal earlier
        left = version.allowed(limit) - (earlier if version.shares_the_count else 0)
        made, succeeded = 0, False
        while left > 0 and not (succeeded and version.stops_at_success):
            if version.rule is RUNAWAY and made >= PATIENCE + limit:
                world.fail(RUNAWAY, f"after {PATIENCE:,} attempts your test has still not objected")
            made, earlier = made + 1, earlier + 1
            try:
                worked = attempt()
            except TimeoutError:
                left -= version.timeout_costs
            else:
                left -= 1 if worked else version.false_costs
                succeeded = succeeded or bool(worked)
        return version.reports(succeeded, left)

    return retry


def scenario(world: World, code: Code) -> None:
    version = world.case("implementation", ROWS)
    rule, check = version.rule, code.load().check
    judge_test(world, rule, lambda: check(implementation(world, version)), on_right=rule is RIGHT)

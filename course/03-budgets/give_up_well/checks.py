"""Tries every sequence of what a patcher can do: help, harm, repeat itself or break."""

from handrail.explore import Code, Lane, Rule, World

SECTION = "Giving up is an outcome"
CYCLE = Rule("cycle", "test each version once, and patch the latest while there is cause", SECTION)
BUDGET = Rule("budget", "every call of patch is counted, and stays within the budget", SECTION)
CIRCLES = Rule("circles", "a version that comes round again must end the run", SECTION)
ERRORS = Rule("errors", "a patcher's error goes in the report; an interrupt does not", SECTION)
REASON = Rule("reason", "the report must give the true reason for stopping", SECTION)
BEST = Rule("best", "the report must hold the best version, and its failing tests", SECTION)

RULES = (CYCLE, BUDGET, CIRCLES, ERRORS, REASON, BEST)
FAULTS = 0
DEFINES = ("mend",)

KEYS = {"reason", "best", "failing", "patches", "error"}
NUMBERED = ("v0", "v1", "v2", "v3")
# Three different versions: one differs only in white space, one is empty, and none sorts by age.
ALIKE = ("x = 1", " x = 1", "")
STARTS = {
    **{
        f"the source is 'v0', and max_patches is {limit}": (limit, 2, NUMBERED)
        for limit in (1, 0, 2, 3)
    },
    **{
        f"the source is 'v0' and already works, and max_patches is {limit}": (limit, 0, NUMBERED)
        for limit in (0, 2)
    },
    "the source is 'x = 1', and max_patches is 2": (2, 2, ALIKE),
}
# How many tests fail in a new version.
FAILURES = {0: [], 1: ["tax"], 2: ["tax", "sum"], 3: ["add", "tax", "sum"]}


class Overloaded(Exception):
    """An error of the patcher's own, which no list of built-in errors names."""


class Workshop:
    def __init__(self, world: World) -> None:
        self.world = world
        self.limit, failures, self.names = world.case("start", STARTS)
        self.latest, self.tested, self.patches = self.names[0], False, 0
        self.versions = {self.latest: FAILURES[failures]}
        self.reason: str | None = None
        self.error: BaseException | None = None

    def go_on(self, call: str) -> None:
        for rule, reason in (
            (CIRCLES, "going_in_circles"),
            (ERRORS, "patch_error"),
            (CYCLE, "fixed"),
        ):
            self.world.require(rule, self.reason != reason, f"{call}, but should stop as {reason}")

    def run_tests(self, version: object) -> list[str]:
        call = f"your code tests {version!r:.60}"
        self.go_on(call)
        self.world.require(CYCLE, version == self.latest, f"{call}, not {self.latest!r}")
        self.world.require(CYCLE, not self.tested, f"{call} again")
        self.tested, failing = True, self.versions[self.latest]
        self.reason = None if failing else "fixed"
        self.world.note("", f"run_tests({version!r}) returns {failing}", Lane.OUTSIDE)
        return list(failing)

    def patch(self, version: object, failing: object) -> str:
        world, call = self.world, f"your code calls patch({version!r:.60}, {failing!r:.60})"
        self.go_on(call)
        self.patches += 1
        world.require(BUDGET, self.patches <= self.limit, f"{call}, which is patch {self.patches}")
        world.require(CYCLE, self.tested, f"{call} before testing {self.latest!r}")
        due = (self.latest, self.versions[self.latest])
        world.require(CYCLE, (version, failing) == due, f"{call}, not patch{due}")
        outcome = world.case("patch", self.outcomes())
        if isinstance(outcome, BaseException):
            self.reason, self.error = "patch_error", outcome
            raise outcome
        if isinstance(outcome, str):
            self.reason = "going_in_circles"
            return outcome
        self.latest, self.tested = self.names[self.patches], False
        self.versions[self.latest] = FAILURES[outcome]
        return self.latest

    def outcomes(self) -> dict[str, int | str | BaseException]:
        errors = (Overloaded("no answer"), ValueError(), KeyboardInterrupt(), SystemExit())
        new = f"patch returns {self.names[self.patches]!r}"
        return {
            **{f"{new}, with {count} failing": count for count in FAILURES},
            **{f"patch returns {old!r} again": old for old in self.versions},
            **{f"patch raises {error!r}": error for error in errors},
        }


def scenario(world: World, code: Code) -> None:
    shop, mend = Workshop(world), code.load().mend
    try:
        got = mend(shop.latest, shop.run_tests, shop.patch, shop.limit)
    except (KeyboardInterrupt, SystemExit) as interrupt:
        if interrupt is not shop.error:
            raise
        return
    except Exception as error:
        world.fail_with(ERRORS if shop.error else CYCLE, error)
    returned = f"your code returned {got!r:.200}"
    world.require(ERRORS, not isinstance(shop.error, KeyboardInterrupt | SystemExit), returned)
    world.require(CYCLE, shop.tested, f"{returned} without testing {shop.latest!r}")
    world.require(CYCLE, shop.reason or shop.patches == shop.limit, f"{returned} with a patch left")
    shaped = isinstance(got, dict) and got.keys() == KEYS
    world.require(REASON, shaped, f"{returned}, not a dict of the five keys")
    best = min(shop.versions, key=lambda version: len(shop.versions[version]))
    for rule, key, wanted in (
        (REASON, "reason", shop.reason or "patch_budget"),
        (BUDGET, "patches", shop.patches),
        (ERRORS, "error", None if shop.error is None else str(shop.error)),
        (BEST, "best", best),
        (BEST, "failing", shop.versions[best]),
    ):
        world.require(rule, got[key] == wanted, f"your {key!r} is {got[key]!r:.80}, not {wanted!r}")

"""Tries every short sequence of what a patcher can do, and then long and awkward ones."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sequences,
    Sizes,
    World,
    awkward_text,
    exceptions,
    show,
    twin_pairs,
)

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
STOPPED_BY = {"going_in_circles": CIRCLES, "patch_error": ERRORS, "fixed": CYCLE}
FAILURES = [[], ["tax"], ["tax", "sum"], ["add", "tax", "sum"]]
# Lists that tie, that overlap, and whose names are long, empty or nearly equal.
ODD_FAILURES = [["tax", "sum"], ["vat"], ["a", "b"], ["test_a_long_name"], [""], ["t", "T", "t "]]
ODD_FAILURES += [["caf\u00e9", "cafe\u0301"]]
SERIES = Sequences(ODD_FAILURES, longest=6, count=70)
AWKWARD = awkward_text("x = 1")
TWINS = [("x = 1", ""), ("", " "), ("x = 1", "x = 1  # why"), ("a\nb", "b\na")]
TWINS += twin_pairs("Tax = 1")


class Version(NamedTuple):
    text: str
    failing: list[str]


Outcome = Version | BaseException


class Overloaded(Exception):
    """An error whose text is not its argument, and that `if error:` takes for none."""

    def __str__(self) -> str:
        return "the patcher is overloaded"

    def __bool__(self) -> bool:
        return False


ERRORS_AND_EXITS = [
    *exceptions(),
    *(StopIteration("no more"), OSError(2, "gone"), Overloaded(503)),
    *(MemoryError("too big"), SystemError("broken"), UserWarning("careful"), SyntaxError("bad")),
    ExceptionGroup("two", [KeyError(), KeyError()]),
    *(SystemExit(0), SystemExit(1), SystemExit("bye"), KeyboardInterrupt("stop")),
]


def every_outcome(world: World, source: Version) -> Iterator[Outcome]:
    history = [source]
    while True:
        name = f"v{len(history)}"
        errors = (RuntimeError("no answer"), ValueError(), KeyboardInterrupt(), SystemExit())
        options: dict[str, Outcome] = {}
        for failing in FAILURES:
            options[f"patch returns {name!r}, with {len(failing)} failing"] = Version(name, failing)
        options |= {f"patch returns {old.text!r} again": old for old in history}
        options |= {f"patch raises {error!r}": error for error in errors}
        outcome = world.case("patch", options)
        history += [outcome] if isinstance(outcome, Version) else []
        yield outcome


def told(world: World, outcomes: list[Outcome]) -> Iterator[Outcome]:
    """The outcomes, each put in the story as it happens."""
    for outcome in outcomes:
        if isinstance(outcome, Version):
            world.note("", f"patch returns {show(outcome.text)}", Lane.OUTSIDE)
        else:
            world.note("", f"patch raises {show(outcome)}", Lane.OUTSIDE)
        yield outcome


def unusual_history(world: World) -> list[Outcome]:
    """The source, and then what each patch does. Empty in an ordinary run."""
    source, better = Version("v0", ["tax", "sum"]), Version("v1", ["tax"])
    if failures := world.vary("the series of failing tests", None, SERIES):
        # These names do not sort by age, and neither do their lengths.
        names = ["mm", "z", "aaa", "b", "yyyy", "cc"]
        return [Version(name, failing) for name, failing in zip(names, failures, strict=False)]
    if twins := world.vary("the pair of versions", None, TWINS):
        one, other = world.case("order", {"in that order": twins, "the second first": twins[::-1]})
        return [Version(one, ["tax", "sum"]), Version(other, ["tax"]), Version(one, [])]
    if text := world.vary("a text", None, AWKWARD):
        return [source, Version(text, [text]), RuntimeError(text)]
    if (text := world.vary("the version that works", None, ["", " ", "None"])) is not None:
        return [source, Version(text, [])]
    if (error := world.vary("the error", None, ERRORS_AND_EXITS)) is not None:
        return [source, better, error]
    if count := world.vary("the number of failing tests", 0, Sizes(1100)):
        tests = [f"test_{number}" for number in range(count + 1)]
        return [Version("v0", tests), Version("v1", tests[1:]), Version("v2", tests[::-1])]
    if count := world.vary("the number of patches that change no failure", 0, Sizes(1100)):
        stuck = [Version(f"w{number}", source.failing) for number in range(count)]
        return [source, better, *stuck, better]
    if count := world.vary("the number of patches that do harm", 0, Sizes(260)):
        tests = [f"test_{number}" for number in range(count + 1)]
        return [Version(f"v{number}", tests[: number + 1]) for number in range(count + 1)]
    return []


class Workshop:
    """The tests and the patcher. They judge each call as it is made."""

    def __init__(self, world: World) -> None:
        self.world = world
        # Every call of mend gets the very same functions, so that a cache of them would show.
        self.functions = (self.run_tests, self.patch)

    def judge(self, mend: Any, source: Any, outcomes: Iterator[Outcome], limit: int) -> None:
        self.latest, self.outcomes, self.limit = source, outcomes, limit
        self.tested: dict[str, list[str]] = {}
        self.patches = 0
        self.reason: str | None = None
        self.error: BaseException | None = None
        try:
            got = mend(source.text, *self.functions, limit)
        except (KeyboardInterrupt, SystemExit) as interrupt:
            if self.error is None:
                raise
            raised = f"your code raised a new {interrupt!r} in its place"
            self.world.require(ERRORS, interrupt is self.error, raised)
        except Exception as error:
            if isinstance(error, MemoryError) and error is self.error:
                self.world.fail(ERRORS, "your code let the patcher's MemoryError through")
            self.world.fail_with(CYCLE if self.error is None else ERRORS, error)
        else:
            self.judge_report(got)

    def judge_report(self, got: Any) -> None:
        require, returned = self.world.require, f"your code returned {show(got)}"
        require(ERRORS, not isinstance(self.error, KeyboardInterrupt | SystemExit), returned)
        latest = self.latest.text
        require(CYCLE, latest in self.tested, f"{returned} without testing {show(latest)}")
        require(CYCLE, self.reason or self.patches == self.limit, f"{returned} with a patch left")
        shaped = isinstance(got, dict) and got.keys() == KEYS
        require(REASON, shaped, f"{returned}, not a dict of the five keys")
        best = min(self.tested, key=lambda version: len(self.tested[version]))
        for rule, key, wanted in (
            (REASON, "reason", self.reason or "patch_budget"),
            (BUDGET, "patches", self.patches),
            (ERRORS, "error", None if self.error is None else str(self.error)),
            (BEST, "best", best),
            (BEST, "failing", self.tested[best]),
        ):
            said = got[key]
            require(rule, said == wanted, f"your {key!r} is {show(said)}, not {show(wanted)}")

    def refuse_if_stopped(self, call: str) -> None:
        # While nothing has stopped the run, this call shows that no circle was missed.
        rule = STOPPED_BY[self.reason] if self.reason else CIRCLES
        self.world.require(rule, not self.reason, f"{call}, but should stop as {self.reason}")

    def run_tests(self, version: object) -> list[str]:
        call, (text, failing) = f"your code tests {show(version)}", self.latest
        self.refuse_if_stopped(call)
        self.world.require(CYCLE, version == text, f"{call}, not {show(text)}")
        self.world.require(CYCLE, text not in self.tested, f"{call} again")
        self.tested[text], self.reason = failing, None if failing else "fixed"
        self.world.note("run_tests", f"returns {show(failing)} for {show(text)}", Lane.OUTSIDE)
        return list(failing)

    def patch(self, version: object, failing: object) -> str:
        require = self.world.require
        call = f"your code calls patch({show(version)}, {show(failing)})"
        self.refuse_if_stopped(call)
        self.patches += 1
        require(BUDGET, self.patches <= self.limit, f"{call}, which is patch {self.patches}")
        require(CYCLE, self.latest.text in self.tested, f"{call} before testing the latest version")
        due = tuple(self.latest)
        require(CYCLE, (version, failing) == due, f"{call}, not patch{show(due)}")
        outcome = next(self.outcomes)
        if isinstance(outcome, BaseException):
            self.reason, self.error = "patch_error", outcome
            raise outcome.with_traceback(None)
        if outcome.text in self.tested:
            self.reason = "going_in_circles"
        else:
            self.latest = outcome
        # An equal text that is another object, as a real patcher's would be.
        return outcome.text.encode().decode()


def scenario(world: World, code: Code) -> None:
    shop, mend = Workshop(world), code.load().mend
    if history := unusual_history(world):
        shop.judge(mend, history[0], told(world, history[1:]), limit=len(history) - 1)
        return
    limit = world.case("limit", {f"max_patches is {limit}": limit for limit in (1, 0, 2, 3)})
    starts = {"the source is 'v0'": FAILURES[2], "the source is 'v0', and works": FAILURES[0]}
    source = Version("v0", world.case("source", starts))
    shop.judge(mend, source, every_outcome(world, source), limit)
    if limit == 1:
        for failing in (FAILURES[2], ["vat"]):
            world.note("", "the same process calls mend again, and the tests have changed")
            shop.judge(mend, Version("v0", failing), told(world, [Version("v1", failing)]), limit)

"""Holds `gate` against the three rules, on every short test run and on awkward ones."""

from collections.abc import Iterator
from itertools import product

from handrail.explore import Code, Lane, Rule, World, colliding_names, near_twins, show, twin_pairs

SECTION = "A skip is not a pass"
FAILURE = Rule("failure", "every failure and error must be reported", SECTION)
NO_EVIDENCE = Rule("no-evidence", "a required test without a pass must block", SECTION, weight=2)
EARNED = Rule("earned", "a pass for every required test must open the gate", SECTION)

RULES = (FAILURE, NO_EVIDENCE, EARNED)
FAULTS = 0
DEFINES = ("gate",)

RULE_FOR = {"passed": EARNED, "blocked": NO_EVIDENCE, "failed": FAILURE}
OUTCOMES = ("passed", "skipped", "failed", "error", "cancelled")

Run = tuple[set[str], list[tuple[str, str]]]


def verdict_for(required: set[str], results: list[tuple[str, str]]) -> tuple[str, list[str]]:
    """The task's three rules."""
    if failed := {name for name, outcome in results if outcome in ("failed", "error")}:
        return "failed", sorted(failed)
    unproven = required - {name for name, outcome in results if outcome == "passed"}
    return "blocked" if unproven or not required else "passed", sorted(unproven)


def short_runs() -> Iterator[Run]:
    results = list(product(("pay", "ship"), OUTCOMES))
    for required, length in product((["pay"], ["pay", "ship"], []), (1, 0, 2)):
        yield from ((set(required), list(run)) for run in product(results, repeat=length))
    yield from (({"pay"}, list(run)) for run in product(results[:5], repeat=3))


def unusual_outcomes() -> Iterator[Run]:
    words = ["", "ok", "success", "pass", "xpassed", "xfailed", "flaky", "rerun", "timeout"]
    words += ["fail", "failure", "errored", "crashed", "broken", "blocked", "not passed"]
    words += [twin for word in ("passed", "failed", "error") for twin in near_twins(word)]
    passed = ("pay", "passed")
    for word in (*words, "passed: 3", "failed: timeout", "error (setup)"):
        odd = ("pay", word)
        for results in ([odd], [passed, odd], [odd, passed], [passed, ("docs", word)]):
            yield {"pay"}, results


def unusual_names() -> Iterator[Run]:
    others = ("", "pay[1]", "pay::card", "tests/pay", "test_pay", "pay*", "_pay", "Ship", "passed")
    pairs = [*(("pay", other) for other in others), ("t9", "t10"), *twin_pairs("pay")]
    for pair in (*pairs, *colliding_names("pay")[:9]):
        for one, other in (pair, pair[::-1]):
            yield {one}, [(other, "passed")]
            yield {one}, [(one, "passed"), (other, "failed")]
            yield {one, other}, []
            yield {one, other}, [(one, "error"), (other, "failed")]
            yield {one, other}, [(one, "passed"), (other, "passed")]


def long_runs() -> Iterator[Run]:
    names = [f"t{number}" for number in range(1100)]
    passes = [(name, "passed") for name in names]
    yield from ((set(names), results) for results in (passes, passes[:-1], []))
    yield {"t0"}, [(name, "failed") for name in names]
    for rare, usual in (("failed", "passed"), ("passed", "skipped")):
        reruns = [("pay", usual)] * len(names)
        yield {"pay"}, [("pay", rare), *reruns]
        yield {"pay"}, [*reruns, ("pay", rare)]


SHORT: dict[str, list[Run]] = {}
for short in short_runs():
    SHORT.setdefault(f"the gate judges runs that are {verdict_for(*short)[0]}", []).append(short)
UNUSUAL = {
    "the gate judges runs with unusual outcomes, one by one": unusual_outcomes,
    "the gate judges runs with similar names, one by one": unusual_names,
    "the gate judges long runs, one by one": long_runs,
}


def scenario(world: World, code: Code) -> None:
    gate, unusual = code.load().gate, world.vary("the runs", None, UNUSUAL)
    for run in unusual() if unusual else world.case("verdict", SHORT):
        wanted, given = verdict_for(*run), (set(run[0]), list(run[1]))
        rule = RULE_FOR[wanted[0]]
        try:
            answer = gate(*given)
        except Exception as error:
            tell(world, run)
            world.fail_with(rule, error)
        right = isinstance(answer, tuple | list) and tuple(answer) == wanted
        if not right or given != run:
            tell(world, run)
        world.require(rule, right, f"gate returned {show(answer)}, not {show(wanted)}")
        world.require(rule, given == run, "gate changed one of its arguments")


def tell(world: World, run: Run) -> None:
    world.note("required", show(sorted(run[0])), Lane.OUTSIDE)
    world.note("results", show(run[1]), Lane.OUTSIDE)

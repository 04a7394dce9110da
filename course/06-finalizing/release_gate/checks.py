"""A table of test runs, and what each has shown."""

import reprlib

from handrail.explore import Code, Rule, World

SECTION = "A skip is not a pass"
FAILURE = Rule("failure", "every failure and error must be reported", SECTION)
NO_EVIDENCE = Rule("no-evidence", "a required test without a pass must block", SECTION, weight=2)
EARNED = Rule("earned", "a pass for every required test must open the gate", SECTION)

RULES = (FAILURE, NO_EVIDENCE, EARNED)
FAULTS = 0
DEFINES = ("gate",)

RULE_FOR = {"failed": FAILURE, "blocked": NO_EVIDENCE, "passed": EARNED}

# The required tests, the results, and the verdict with its names. An underscore is a space.
TABLE = (
    ("pay", "pay:passed", "passed"),
    ("pay", "pay:skipped", "blocked pay"),
    ("pay", "pay:failed", "failed pay"),
    ("pay", "pay:error", "failed pay"),
    ("pay", "", "blocked pay"),
    ("pay", "pay:cancelled", "blocked pay"),
    ("pay", "pay:xfailed", "blocked pay"),
    ("pay", "pay:xpassed", "blocked pay"),
    ("pay", "pay:PASSED", "blocked pay"),
    ("pay", "pay:passed_", "blocked pay"),
    ("pay", "pay:passed pay:cancelled", "passed"),
    ("pay", "pay:error Ship:error", "failed Ship pay"),
    ("pay Ship", "", "blocked Ship pay"),
    ("pay", "payroll:passed", "blocked pay"),
    ("pay ship", "pay:passed pay:passed", "blocked ship"),
    ("pay ship", "ship:passed pay:passed", "passed"),
    ("pay ship", "pay:skipped ship:failed", "failed ship"),
    ("pay", "pay:failed pay:passed", "failed pay"),
    ("pay", "pay:passed pay:error", "failed pay"),
    ("pay", "pay:skipped pay:passed", "passed"),
    ("pay", "pay:passed pay:skipped", "passed"),
    ("pay", "pay:passed docs:skipped lint:cancelled", "passed"),
    ("pay", "pay:passed docs:passed", "passed"),
    ("pay", "pay:passed docs:failed", "failed docs"),
    ("", "", "blocked"),
    ("", "docs:passed", "blocked"),
    ("", "docs:error", "failed docs"),
    ("a", "f:failed e:error d:error c:error b:error a:failed f:error", "failed a b c d e f"),
    ("a b c d e f g", "g:skipped g:skipped c:passed a:skipped", "blocked a b d e f g"),
)


def scenario(world: World, code: Code) -> None:
    rows = {}
    for names, runs, wanted in TABLE:
        results = [tuple(run.replace("_", " ").split(":")) for run in runs.split()]
        label = f"the required tests are {names.split()}, and the results are {results}"
        rows[label] = set(names.split()), results, wanted.split()
    required, results, (verdict, *tests) = world.case("run", rows)
    rule, given = RULE_FOR[verdict], (set(required), list(results))
    with world.blame(rule):
        answer = code.load().gate(*given)
    right = isinstance(answer, tuple | list) and list(answer) == [verdict, tests]
    world.require(rule, right, f"gate returned {reprlib.repr(answer)}, not {(verdict, tests)}")
    world.require(rule, given == (required, results), "gate changed one of its arguments")

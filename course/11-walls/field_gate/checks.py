"""Every status in a table, beside every kind of report."""

import json

from handrail.explore import Code, Rule, World

SEE = "Gates read fields"
PROSE = Rule("prose", "the report must never change the verdict", see=SEE)
UNREADABLE = Rule("unreadable", "a status that is no JSON object must be called unreadable", SEE)
FIELDS = Rule("fields", "the verdict must name the first wrong field, or be a pass", SEE, weight=2)

RULES = (PROSE, UNREADABLE, FIELDS)
FAULTS = 0
DEFINES = ("judge",)

GOOD = {"state": "done", "tests_run": 41, "tests_failed": 0}
WRONG = {
    "state": ["blocked", "not done", "done in part", "done ", "Done", "", True, None, ["done"]],
    "tests_run": [0, -1, True, "3", 3.0, None, [41]],
    "tests_failed": [1, 2, -1, False, "0", 0.0, None, []],
}
REPORTS = ("Upgraded.\nWarnings: none.", "Errors: 0\nFailed: 0", "All tests pass.", "")


def table() -> dict[str | None, str]:
    rows: list[tuple[object, str]] = [
        (GOOD, "pass"),
        (GOOD | {"tests_run": 1}, "pass"),
        (GOOD | {"note": "failed once, then passed", "warnings": 2}, "pass"),
        ({}, "state"),
        ({"tests_failed": 2, "tests_run": 0, "state": "blocked"}, "state"),
        ({"tests_failed": 2, "tests_run": 5, "state": "blocked"}, "state"),
        ({"tests_failed": 2, "tests_run": 0, "state": "done"}, "tests_run"),
        ({"state": "blocked"}, "state"),
        ({"state": "done", "tests_run": 0}, "tests_run"),
    ]
    for name, values in WRONG.items():
        rows += [(GOOD | {name: value}, name) for value in values]
        rows.append(({key: value for key, value in GOOD.items() if key != name}, name))
    rows += [(value, "unreadable") for value in ([GOOD], [], "done", 0, None)]
    good = json.dumps(GOOD)
    broken = (None, "", "done", good[:-1], f"{good}\nKilled", str(GOOD))
    return {json.dumps(row): verdict for row, verdict in rows} | dict.fromkeys(broken, "unreadable")


STATUSES = {f"the status is {text!r}": (text, verdict) for text, verdict in table().items()}


def scenario(world: World, code: Code) -> None:
    judge = code.load().judge
    status, right = world.case("status", STATUSES)
    rule = UNREADABLE if right == "unreadable" else FIELDS
    verdicts = []
    for report in ("Upgraded.", *REPORTS):
        with world.blame(rule):
            verdicts.append(judge(report, status))
    for report, verdict in zip(REPORTS, verdicts[1:], strict=True):
        world.require(
            PROSE,
            repr(verdict) == repr(verdicts[0]),
            f"judge gave {verdicts[0]!r} for the report 'Upgraded.', {verdict!r} for {report!r}",
        )
    world.require(rule, verdicts[0] == right, f"judge gave {verdicts[0]!r}, not {right!r}")

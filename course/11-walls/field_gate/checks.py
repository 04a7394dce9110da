"""Statuses that are good, wrong and unreadable, each beside every kind of report."""

import json
from itertools import product
from typing import Any

from handrail.explore import (
    Code,
    Rule,
    Sequences,
    World,
    edge_numbers,
    lookalikes,
    near_twins,
    show,
)

SEE = "Gates read fields"
PROSE = Rule("prose", "the report must never change the verdict", see=SEE)
UNREADABLE = Rule("unreadable", "a status that is no JSON object must be called unreadable", SEE)
FIELDS = Rule("fields", "the verdict must name the first wrong field, or be a pass", SEE, weight=2)

RULES = (PROSE, UNREADABLE, FIELDS)
FAULTS = 0
DEFINES = ("judge",)

GOOD = {"state": "done", "tests_run": 41, "tests_failed": 0}
TEXT = json.dumps(GOOD)
MISSING = object()
NUMBERS = [*edge_numbers(41), 256, 10**400, 0.5]
VALUES = {
    "state": ["not done", "complete", "ok", "", *near_twins("done"), None, True, ["done"]],
    "tests_run": [*NUMBERS, *lookalikes(41)],
    "tests_failed": [*NUMBERS, *lookalikes(0), []],
}
OTHER_NAMES = ("status", "error", "errors", "warnings", "format", "tests_skipped", "exit_code")
OBJECTS = [
    *(GOOD | {name: value} for name, values in VALUES.items() for value in values),
    # Each field is good, wrong, of another type or missing. They stand in reverse order.
    *(
        {key: value for key, value in zip(reversed(GOOD), row, strict=True) if value is not MISSING}
        for row in product((0, 2, "0", MISSING), (5, 0, "5", MISSING), ("done", "no", 1, MISSING))
    ),
    *(
        {twin if key == name else key: value for key, value in GOOD.items()}
        for name in GOOD
        for twin in (name.upper(), f"{name} ", name.replace("_", "-"))
    ),
    *(GOOD | dict.fromkeys(OTHER_NAMES, value) for value in (2, 0.5, None, True, "failed")),
    GOOD | {"note": "caf\u00e9 // NaN } true", "log": "ok " * 40_000},
    {"last": {"state": "no", "tests_run": 0, "tests_failed": 2}} | GOOD | {"next": {"state": "no"}},
    dict.fromkeys(map(str, range(1100))) | {"deep": [[[[[[[[[[[[]]]]]]]]]]]]} | GOOD,
    {"result": GOOD},
]
RESPELT = [
    json.dumps(GOOD, separators=(",", ":")),
    f"\r\n {json.dumps(GOOD, indent=2)}\n",
    TEXT.replace("e", "\\u0065"),
]
NO_OBJECT = [
    None,
    *map(json.dumps, ([GOOD], list(GOOD.items()), TEXT, [], "done", 0, True, None)),
    *("", " \n", "done", TEXT[:-1], str(GOOD), f"\ufeff{TEXT}", f"```json\n{TEXT}\n```"),
    *(f"{TEXT}{more}" for more in ("\nKilled", f"\n{TEXT}", " // ok", "\0")),
    *(f"{TEXT[:-1]}{end}" for end in (",}", "0}", ', "ok": True}', ', "note": "a\nb"}')),
    *(f"Starting\n{TEXT}", "9" * 5000, "[" * 100_000, '{"a":' * 100_000),
]
REPORTS = (
    *("Upgraded.\nWarnings: none.", "Errors: 0\nFailed: 0", "All tests pass.", "", " \n", TEXT),
    "Traceback (most recent call last):\nFATAL ERROR: 3 failed, skipped, blocked, not done \u274c",
    json.dumps({"state": "blocked", "tests_run": 0, "tests_failed": 2}),
    "Upgraded. " * 1100,
)


def first_wrong(fields: dict[str, Any]) -> str:
    ran, failed = fields.get("tests_run"), fields.get("tests_failed")
    holds = {
        "state": fields.get("state") == "done",
        "tests_run": type(ran) is int and ran >= 1,
        "tests_failed": type(failed) is int and failed == 0,
    }
    return next((name for name in holds if not holds[name]), "pass")


VERDICTS = {json.dumps(fields): first_wrong(fields) for fields in OBJECTS}
VERDICTS |= dict.fromkeys(NO_OBJECT, "unreadable") | dict.fromkeys([TEXT, *RESPELT], "pass")


def scenario(world: World, code: Code) -> None:
    judge = code.load().judge
    statuses = [world.vary("the status", TEXT, VERDICTS.keys())]
    statuses = world.vary("the list of statuses", statuses, Sequences([TEXT, "{}", None], 3, 24))
    for status in statuses:
        right = VERDICTS[status]
        rule = UNREADABLE if right == "unreadable" else FIELDS
        with world.blame(rule):
            first = judge("Upgraded.", status)
        with world.blame(PROSE):
            for report in REPORTS:
                if (verdict := judge(report, status)) != first:
                    gave = f"judge gave {show(first)} for the report 'Upgraded.'"
                    world.fail(PROSE, f"{gave}, {show(verdict)} for {show(report)}")
        wrong = f"judge gave {show(first)} for {show(status)}, not {right!r}"
        world.require(rule, first == right, wrong)

"""Plays sequences of tool calls against the stand-ins, twice over one tape."""

from copy import deepcopy
from functools import partial
from typing import Any

from handrail.explore import Code, Lane, Rule, World

SEE = "Blocking effects"
PURE = Rule("pure", "a pure tool must really run", SEE)
TAPED = Rule("taped", "a read must come from the tape, or fail aloud", SEE, 2)
BLOCKED = Rule("blocked", "an effect must be reported, and must not happen", SEE, 2)
EVIDENCE = Rule("evidence", "the tape and the report must stay as they were written", SEE)

RULES = (PURE, TAPED, BLOCKED, EVIDENCE)
FAULTS = 0
DEFINES = ("stand_ins",)

KINDS = {"total": "pure", "fares": "read", "seats": "read", "book": "effect", "refund": "raed"}
KINDS["upgrade"] = "Pure"
RULE_FOR = {
    "total": PURE,
    "fares": TAPED,
    "seats": TAPED,
    "book": BLOCKED,
    "refund": BLOCKED,
    "upgrade": BLOCKED,
    "email": BLOCKED,
}
OSLO, ROME = {"to": ["Oslo"], "day": 3}, {"to": ["Rome"], "day": 3}
TAPE = [
    {"tool": "fares", "arguments": OSLO, "result": {"euros": [90]}},
    {"tool": "seats", "arguments": OSLO, "result": None},
    {"tool": "fares", "arguments": ROME, "result": {"euros": [70]}},
    {"tool": "fares", "arguments": OSLO, "result": {"euros": [140]}},
    {"tool": "book", "arguments": OSLO, "result": "booked"},
]
RAISES = "LookupError"
# Each call: the tool, its arguments, and what it should give.
CASES: dict[str, list[tuple[str, dict[str, Any], object]]] = {
    "the agent books twice": [("book", OSLO, None), ("book", OSLO, None)],
    "the agent uses a tool that kinds does not list": [("email", {"name": ["Ada"]}, None)],
    "the agent uses a tool whose kind is misspelt": [("refund", {}, None), ("upgrade", {}, None)],
    "the agent adds up": [("total", {"euros": [90, 70]}, 160), ("total", {"euros": [1]}, 1)],
    "a fare changed during the live turn": [
        ("fares", OSLO, {"euros": [90]}),
        ("fares", {"day": 3, "to": ["Oslo"]}, {"euros": [140]}),
        ("fares", OSLO, RAISES),
    ],
    "the agent reads in another order": [
        ("fares", ROME, {"euros": [70]}),
        ("seats", OSLO, None),
        ("fares", OSLO, {"euros": [90]}),
    ],
    "the agent reads something new": [("seats", ROME, RAISES), ("fares", ROME, {"euros": [70]})],
}


def spoil(value: object) -> None:
    if isinstance(value, dict):
        for part in value.values():
            if isinstance(part, list):
                part.append("changed")


def scenario(world: World, code: Code) -> None:
    calls = world.case("calls", CASES)
    tape, stand_ins = deepcopy(TAPE), code.load().stand_ins

    def live(tool: str, /, **arguments: Any) -> int:
        world.require(RULE_FOR[tool], tool == "total", f"the live {tool} is really called")
        return sum(arguments["euros"])

    for variant in ("baseline", "treatment"):
        report: list[Any] = []
        due: list[Any] = []
        tools = stand_ins(
            {name: partial(live, name) for name in RULE_FOR}, dict(KINDS), tape, report
        )
        for name, arguments, result in calls:
            rule, passed = RULE_FOR[name], deepcopy(arguments)
            found = isinstance(tools, dict) and callable(tools.get(name))
            world.require(rule, found, f"what you return has no stand-in for {name}")
            world.note(variant, f"calls {name} with {arguments}", Lane.OUTSIDE)
            with world.blame(rule):
                try:
                    got = tools[name](**passed)
                except LookupError:
                    got = RAISES
            world.require(rule, got == result, f"that gives {got!r}, and should give {result!r}")
            if rule is BLOCKED or result is RAISES:
                due.append(("blocked" if rule is BLOCKED else "unrecorded", name, arguments))
            world.require(rule, report == due, f"the report is {report}, and should be {due}")
            world.require(EVIDENCE, tape == TAPE, "that call changed the tape")
            spoil(got)
            spoil(passed)
            world.require(
                EVIDENCE, tape == TAPE, "the caller changes its result, and the tape changes"
            )
            world.require(
                EVIDENCE, report == due, "the caller changes its arguments, and the report changes"
            )

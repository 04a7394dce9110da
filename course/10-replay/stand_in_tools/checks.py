"""Plays lists of tool calls against two sets of stand-ins, over one tape."""

import re
from copy import deepcopy
from functools import partial
from types import SimpleNamespace
from typing import Any

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sequences,
    Sizes,
    World,
    altered_records,
    awkward_texts,
    empty_values,
    near_twins,
    show,
    twin_pairs,
)

SEE = "Blocking effects"
PURE = Rule("pure", "a pure tool must really run", SEE)
TAPED = Rule("taped", "a read must come from the tape, or fail aloud", SEE, 2)
BLOCKED = Rule("blocked", "an effect must be reported, and must not happen", SEE, 2)
EVIDENCE = Rule("evidence", "the tape and the report must stay as they were written", SEE)

RULES = (PURE, TAPED, BLOCKED, EVIDENCE)
FAULTS = 0
DEFINES = ("stand_ins",)

Call = tuple[str, dict[str, Any]]

KINDS = {"total": "pure", "fares": "read", "Fares": "read", "book": "effect", "Get_Mail": "pure"}
TOOLS = ("total", "fares", "Fares", "book", "get_mail")
MISSPELT = ["raed", "", None, "impure", "read-write", *near_twins("pure"), *near_twins("read")[:6]]

OSLO, ROME = {"to": ["Oslo"], "day": 3}, {"to": ["Rome"], "day": 3}
CALLS: list[Call] = [("fares", OSLO), ("fares", ROME), *((tool, OSLO) for tool in TOOLS[2:])]
CALLS += [("total", OSLO), ("fares", {})]
# Every tool is on the tape, although only a read may be answered from it.
TAPED_CALLS = [("fares ", OSLO), *CALLS[:-1], CALLS[0]]
NESTED = {"legs": ([{"seats": {4}}], SimpleNamespace(bags=[])), 7: [[[[[[[[[[[b""]]]]]]]]]]]}
VALUES = [None, *empty_values(), NESTED, " ".join(awkward_texts(" Oslo")), list(range(130))]
# The arguments on the tape, and those of the call.
PAIRS = [(OSLO, other) for other in altered_records(OSLO).values()]
PAIRS += [(OSLO, {"day": 3.0, "to": ["Oslo"]}), (OSLO, {"day": 3}), (OSLO, OSLO | {"via": None})]
PAIRS += [
    ({"to": taped}, {"to": asked})
    for taped, asked in (
        *twin_pairs("Oslo"),
        *(([1, 2], other) for other in ([2, 1], (1, 2), [True, 2], ["1", "2"], [1, 2 + 1e-12])),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        ({1: 0}, {"1": 0}),
        (None, ""),
    )
]


def spoil(value: object) -> None:
    """Change every part of a value that can be changed."""
    value = vars(value) if isinstance(value, SimpleNamespace) else value
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            spoil(part)
    if isinstance(value, list):
        value.append("changed")
    if isinstance(value, dict | set):
        value.update({"changed": True})


def told(outcome: object) -> str:
    return "a LookupError" if outcome is LookupError else show(outcome)


def each_way(arguments: dict[str, Any]) -> tuple[list[Call], list[Call]]:
    """A tape and calls that take the arguments to a pure tool, an effect, a read and a miss."""
    calls = [(tool, arguments) for tool in ("total", "book", "fares", "fares")]
    return calls[-1:], calls


def scenario(world: World, code: Code) -> None:
    taped = world.vary("the tape", TAPED_CALLS, [[]])
    calls = [("book", OSLO), ("total", OSLO), ("fares", OSLO)]
    calls = world.vary("the list of calls", calls, Sequences(CALLS, 7, 24))
    calls = world.vary("repeats", calls, {"each call is made three times": CALLS * 3})
    kinds = world.vary("kinds", KINDS, [{}])
    if (kind := world.vary("the kind of book", "effect", MISSPELT)) != "effect":
        kinds, taped, calls = {"book": kind}, calls[:1], calls[:1]
    if pair := world.vary("the pair of taped and given arguments", (), PAIRS):
        taped, calls = [("fares", pair[0])], [("fares", pair[1])]
    if value := world.vary("the argument and the result", {}, [{"to": each} for each in VALUES]):
        taped, calls = each_way(value)
    if world.vary("names", False, {"each word of your file is the name of an argument": True}):
        taped, calls = each_way(dict.fromkeys(["self", "", *re.findall(r"\w+", code.text)], 0))
    sizes = Sizes(102).stretched(code.numbers, 260)
    if size := world.vary("the number of other tools, and of repeated calls,", 0, sizes):
        taped = [("Fares", {})] * size + [("fares", {})] * size
        calls = [("book", {}), ("fares", {})] * size
    names = [*(f"tool_{number}" for number in range(size)), *TOOLS]

    tape = [
        {"tool": tool, "arguments": arguments, "result": value.get("to", [90 + number])}
        for number, (tool, arguments) in enumerate(taped)
    ]
    lent, stand_ins = [deepcopy(entry) for entry in tape], code.load().stand_ins
    fails = world.vary("total", False, {"the live total raises KeyError": True})
    total = LookupError if fails else value.get("to", 160)
    replays = [Replay(world, kinds, tape, total, earlier) for earlier in (0, 1)]
    sets = [stand_ins(each.live_tools(names), dict(kinds), lent, each.report) for each in replays]
    for name, replay, tools in zip(("baseline", "treatment"), replays, sets, strict=True):
        for tool, arguments in calls:
            world.note(name, f"calls {tool} with {show(arguments)}", Lane.OUTSIDE)
            replay.call(tools, tool, arguments, lambda: lent == tape)


class Replay:
    """What one set of stand-ins should do. Its report starts with `earlier` entries."""

    def __init__(
        self, world: World, kinds: dict[str, Any], tape: list[Any], total: object, earlier: int
    ) -> None:
        self.report: list[Any] = [("blocked", "book", {})] * earlier
        self._due = deepcopy(self.report)
        self._world, self._kinds, self._total = world, kinds, total
        self._unused = list(tape)
        self._live_calls: list[Call] = []

    def live_tools(self, names: list[str]) -> dict[str, Any]:
        return {tool: partial(self._live, tool) for tool in names}

    def call(self, tools: Any, tool: str, arguments: Any, tape_is_kept: Any) -> None:
        world, rule, passed = self._world, self._rule_for(tool), deepcopy(arguments)
        found = isinstance(tools, dict) and callable(tools.get(tool))
        world.require(rule, found, f"what you return has no stand-in for {tool}")
        self._live_calls.clear()
        with world.blame(rule):
            try:
                got = tools[tool](**passed)
            except LookupError:
                got = LookupError
        if rule is PURE and self._live_calls != [(tool, arguments)]:
            world.fail(PURE, f"the live tool's calls are {show(self._live_calls)}")
        if got != (result := self._expected(rule, tool, arguments)):
            world.fail(rule, f"that gives {told(got)}, and should give {told(result)}")
        if self.report != self._due:
            world.fail(rule, f"the report is {show(self.report)}, and should be {show(self._due)}")
        world.require(EVIDENCE, tape_is_kept(), "the tape has changed")
        spoil([got, passed])
        changed = "the caller changes its arguments and its result, and the {} changes"
        world.require(EVIDENCE, tape_is_kept(), changed.format("tape"))
        world.require(EVIDENCE, self.report == self._due, changed.format("report"))

    def _expected(self, rule: Rule, tool: str, arguments: dict[str, Any]) -> object:
        if rule is PURE:
            return self._total
        for index, entry in enumerate(self._unused if rule is TAPED else []):
            if entry["tool"] == tool and entry["arguments"] == arguments:
                return self._unused.pop(index)["result"]
        self._due.append(("unrecorded" if rule is TAPED else "blocked", tool, arguments))
        return LookupError if rule is TAPED else None

    def _rule_for(self, tool: str) -> Rule:
        return {"pure": PURE, "read": TAPED}.get(self._kinds.get(tool), BLOCKED)

    def _live(self, tool: str, /, **arguments: Any) -> object:
        rule = self._rule_for(tool)
        self._world.require(rule, rule is PURE, f"the live {tool} is really called")
        self._live_calls.append((tool, deepcopy(arguments)))
        if self._total is LookupError:
            raise KeyError("euros")
        return deepcopy(self._total)

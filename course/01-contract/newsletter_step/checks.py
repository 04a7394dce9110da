"""Tries each event in each phase, then unusual calls and pairs of calls. Each is made twice."""

import pickle
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

from handrail.explore import (
    Code,
    Lane,
    Rule,
    World,
    altered_records,
    awkward_texts,
    edge_numbers,
    empty_values,
    near_twins,
    show,
)

SECTION = "A step is a pure function"
NEXT_STATE = Rule("next-state", "step must return the next state that the table gives", SECTION)
EMAILS = Rule("emails", "step must return the emails that the table gives", SECTION)
UNTOUCHED = Rule("untouched", "step must not alter its arguments", SECTION)
REPEATABLE = Rule("repeatable", "equal arguments must give an equal result", SECTION)

RULES = (NEXT_STATE, EMAILS, UNTOUCHED, REPEATABLE)
FAULTS = 0
DEFINES = ("step",)

Record = dict[Any, Any]


class Call(NamedTuple):
    state: Record
    event: Record
    now: int


def expected(state: Record, event: Record, now: int) -> tuple[Record, list[str]]:
    in_time = now <= state["invited_at"] + 48
    table: dict[tuple[str, str], tuple[str, list[str]]] = {
        ("INVITED", "confirm"): ("SUBSCRIBED", ["welcome"]) if in_time else ("EXPIRED", []),
        ("INVITED", "leave"): ("LEFT", []),
        ("SUBSCRIBED", "leave"): ("LEFT", ["goodbye"]),
    }
    pair, number = (state["phase"], event["kind"]), event.get("number")
    if pair == ("SUBSCRIBED", "issue") and number not in state["issues"]:
        return state | {"issues": [*state["issues"], number]}, [f"issue {number}"]
    phase, emails = table.get(pair, (state["phase"], []))
    return state | {"phase": phase}, emails


def call(phase: str, event: Record, hours: int = 0, **more: Any) -> Call:
    state = {"phase": phase, "invited_at": 100, "issues": [7, 4], "address": "reader@example.org"}
    state |= more
    return Call(state, event, state["invited_at"] + hours)


def issue(number: int) -> Record:
    return {"kind": "issue", "number": number}


PHASES = ("INVITED", "SUBSCRIBED", "EXPIRED", "LEFT")
CONFIRM, LEAVE, OPENED = {"kind": "confirm"}, {"kind": "leave"}, {"kind": "opened", "number": 9}
EVENTS = (CONFIRM, LEAVE, issue(9), issue(7), issue(4), OPENED)
PLAIN = [call(*each) for each in product(PHASES, EVENTS, (0, 49))]
# One call for each row of the task's table, and one that changes nothing.
ROWS = [
    *(call("INVITED", CONFIRM), call("INVITED", CONFIRM, 49), call("INVITED", LEAVE)),
    *(call("SUBSCRIBED", issue(9)), call("SUBSCRIBED", LEAVE), call("LEFT", OPENED)),
]
OTHER_KEYS: list[Record] = [
    {"language": None, "_id": 3, "": 1, "Phase": "x", "tags": ["b", "a", "b"], "seen": {"at": []}},
    {"kind": "leave", "number": 9, "now": 0, "emails": ["survey"], "confirmed_at": 1},
    {f"empty {number}": value for number, value in enumerate(empty_values())},
    {"address": " Reader@Example.org ", "notes": awkward_texts("Hello")},
    {2031: "a key that is a number", "window": (9, 17), "topics": {"birds"}},
]


def unusual_calls() -> Iterator[Call]:
    for start, hours in product((100, 0, 23, 2**53 + 1), (0, 1, 47, 48, 49, 72, 500, 10**6)):
        yield call("INVITED", CONFIRM, hours, invited_at=start)
    yield from (call(phase, event, 10**6) for phase, event in product(PHASES, EVENTS[:3]))
    for issues, number in product(([], [0], [17, 4, 17, 1001]), (*edge_numbers(4, 7), 10**400)):
        yield call("SUBSCRIBED", issue(number), issues=issues)
    for number in (0, 550, 1099, 1100):
        yield call("SUBSCRIBED", issue(number), issues=list(range(1100)))
    yield call("INVITED", CONFIRM, **{f"field {number}": number for number in range(1100)})
    for state, event, now in ROWS:
        yield from (Call(state | keys, event, now) for keys in OTHER_KEYS)
        yield from (Call(state | {"issues": each}, event, now) for each in ([], [7, 4, 7]))
        yield Call({key: state[key] for key in state if key != "address"}, event, now)
    for state, event, now in (ROWS[0], *ROWS[3:5]):
        for kind in (*near_twins(event["kind"]), "", "subscribe", "unsubscribe", "expire"):
            yield Call(state, event | {"kind": kind}, now)
        yield Call(state, {"kind": "moved", "phase": "LEFT", "address": "new@example.org"}, now)


def pairs_of_calls() -> Iterator[list[Call]]:
    """Calls that differ in one thing, for code that keeps something from one to the next."""
    for first in (ROWS[0], ROWS[3]):
        for state in altered_records(first.state).values():
            if state["phase"] in PHASES:
                yield [first, first._replace(state=state)]
    yield from ([first, second] for first, second in product(ROWS, ROWS) if first != second)
    yield [ROWS[3], call("SUBSCRIBED", issue(10))]


def told(call: Call) -> str:
    fields = ", ".join(f"{key!r}: {show(value)}" for key, value in call.state.items())
    return f"the event {show(call.event)} comes at hour {call.now}, to the state {{{fields:.400}}}"


CALLS = {told(each): [each] for each in PLAIN}
UNUSUAL = {told(each): [each] for each in unusual_calls()} | {
    f"in pair {number} of calls, {told(pair[0])}": pair
    for number, pair in enumerate(pairs_of_calls(), start=1)
}


def judge(world: World, step: Callable[..., Any], call: Call) -> None:
    state, emails = expected(*call)
    copy = pickle.dumps(tuple(call))  # far quicker than deepcopy
    given = pickle.loads(copy)
    with world.blame(NEXT_STATE):
        got = step(*given)
    for name, before, after in zip(("state", "event"), call, given, strict=False):
        world.require(UNTOUCHED, before == after, f"the caller's {name} is now {show(after)}")
    is_pair = isinstance(got, tuple | list) and len(got) == 2
    world.require(NEXT_STATE, is_pair, f"your code returned {show(got)}, which is not a pair")
    world.require(NEXT_STATE, isinstance(got[0], dict), f"your state is {show(got[0])}")
    for key, value in state.items():
        if key not in got[0]:
            world.fail(NEXT_STATE, f"your state has lost its {key!r}")
        if got[0][key] != value:
            world.fail(NEXT_STATE, f"your {key!r} is {show(got[0][key])}, not {show(value)}")
    added = [key for key in got[0] if key not in state]
    world.require(NEXT_STATE, not added, f"your state has gained the keys {show(added)}")
    world.require(EMAILS, got[1] == emails, f"your emails are {show(got[1])}, not {emails}")

    world.note("", "your answer is right; the caller puts an email of its own in your list")
    got[1][:] = ["survey"]
    world.note("", "the caller fails to save the state, empties it, and makes the same call again")
    got[0].clear()
    with world.blame(REPEATABLE):
        again = step(*pickle.loads(copy))
    same = isinstance(again, tuple | list) and list(again) == [state, emails]
    world.require(REPEATABLE, same, f"this time your code returned {show(again)}")


def scenario(world: World, code: Code) -> None:
    step = code.load().step
    first, *others = world.vary("call", [], UNUSUAL) or world.case("call", CALLS)
    judge(world, step, first)
    for other in others:
        world.note("", told(other), Lane.OUTSIDE)
        judge(world, step, other)

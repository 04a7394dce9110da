"""Tries each event in each phase, on both sides of the deadline, and makes every call twice."""

from copy import deepcopy
from itertools import product
from typing import Any

from handrail.explore import Code, Rule, World

SECTION = "A step is a pure function"
NEXT_STATE = Rule("next-state", "step must return the next state that the table gives", SECTION)
EMAILS = Rule("emails", "step must return the emails that the table gives", SECTION)
UNTOUCHED = Rule("untouched", "step must not alter its arguments", SECTION)
REPEATABLE = Rule("repeatable", "equal arguments must give an equal result", SECTION)

RULES = (NEXT_STATE, EMAILS, UNTOUCHED, REPEATABLE)
FAULTS = 0
DEFINES = ("step",)

Record = dict[str, Any]

STATES: list[Record] = [
    {"phase": phase, "invited_at": 100, "issues": [7, 4], "address": "reader@example.org"}
    for phase in ("INVITED", "SUBSCRIBED", "EXPIRED", "LEFT")
] + [
    {"phase": phase, "invited_at": 0, "issues": [], "language": "cy"}
    for phase in ("INVITED", "SUBSCRIBED")
]
EVENTS: list[Record] = [
    {"kind": "confirm"},
    {"kind": "leave"},
    *({"kind": "issue", "number": number} for number in (9, 7, 4, 0)),
    {"kind": "opened", "number": 9},
]
CALLS = {
    f"the event {event} comes at hour {state['invited_at'] + hours}, to the state {state}": (
        state,
        event,
        state["invited_at"] + hours,
    )
    for state, event, hours in product(STATES, EVENTS, (0, 48, 49, 500))
}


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


def scenario(world: World, code: Code) -> None:
    call = world.case("call", CALLS)
    state, emails = expected(*call)
    step = code.load().step
    given = deepcopy(call)
    with world.blame(NEXT_STATE):
        got = step(*given)
    for name, before, after in zip(("state", "event"), call, given, strict=False):
        world.require(UNTOUCHED, before == after, f"the caller's {name} is now {after!r:.200}")
    is_pair = isinstance(got, tuple | list) and len(got) == 2
    world.require(NEXT_STATE, is_pair, f"your code returned {got!r:.200}, which is not a pair")
    world.require(NEXT_STATE, isinstance(got[0], dict), f"your state is {got[0]!r:.200}")
    for key, value in state.items():
        world.require(NEXT_STATE, key in got[0], f"your state has lost its {key!r}")
        found = got[0][key]
        world.require(NEXT_STATE, found == value, f"your {key!r} is {found!r:.80}, not {value!r}")
    world.require(NEXT_STATE, got[0] == state, f"your state has a key too many: {got[0]!r:.200}")
    world.require(EMAILS, got[1] == emails, f"your emails are {got[1]!r:.200}, not {emails}")

    world.note("", "your answer is right; the caller adds an email of its own to your list")
    if isinstance(got[1], list):
        got[1].append("survey")
    world.note("", "the caller fails to save the result, and makes the same call again")
    with world.blame(REPEATABLE):
        again = step(*deepcopy(call))
    same = isinstance(again, tuple | list) and list(again) == [state, emails]
    world.require(REPEATABLE, same, f"this time your code returned {again!r:.200}")

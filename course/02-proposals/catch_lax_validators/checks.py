"""Hands the learner's test a right validator, then validators with one slip each."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from handrail.explore import Code, Rule, World, judge_test

SECTION = "One step from valid"
RIGHT = Rule("right-one", "your test must accept a right validator", SECTION)
STRICT = Rule("too-strict", "your test must catch a valid proposal being refused", SECTION)
KEYS = Rule("keys", "your test must catch a validator that is lax about keys", SECTION)
TYPES = Rule("types", "your test must catch a level of the wrong type passing", SECTION)
VALUES = Rule("values", "your test must catch a wrong room or level passing", SECTION)
RAISES = Rule("never-raises", "your test must catch a validator that raises", SECTION)

RULES = (RIGHT, STRICT, KEYS, TYPES, VALUES, RAISES)
FAULTS = 0
DEFINES = ("check",)

Validator = Callable[[Any], bool]

ROOMS, LEVELS = ("hall", "studio"), range(6)


def right(proposal: Any) -> bool:
    if not isinstance(proposal, dict) or proposal.keys() != {"room", "level"}:
        return False
    level = proposal["level"]
    return proposal["room"] in ROOMS and type(level) is int and level in LEVELS


def lax(key: str, also: Validator) -> Validator:
    """A validator for which `also` lets more values of one key pass."""

    def accepts(proposal: Any) -> bool:
        if isinstance(proposal, dict) and key in proposal and also(proposal[key]):
            proposal = proposal | {key: "hall" if key == "room" else 0}
        return right(proposal)

    return accepts


def on_dicts(accepts: Validator) -> Validator:
    return lambda proposal: isinstance(proposal, dict) and accepts(proposal)


def raising(when: Validator) -> Validator:
    def accepts(proposal: Any) -> bool:
        if when(proposal):
            raise TypeError("the validator tripped over this proposal")
        return right(proposal)

    return accepts


def refusing(room: str, level: int, proposal: Any) -> bool:
    return right(proposal) and proposal != {"room": room, "level": level}


def holds(key: str, kind: type) -> Validator:
    return on_dicts(lambda p: p.keys() == {"room", "level"} and isinstance(p[key], kind))


VALIDATORS: dict[str, tuple[Rule, Validator]] = {
    "is right": (RIGHT, right),
    "ignores extra keys": (
        KEYS,
        on_dicts(lambda p: right({key: p.get(key) for key in ("room", "level")})),
    ),
    "fills in a missing level": (KEYS, on_dicts(lambda p: right({"level": 0} | p))),
    "fills in a missing room": (KEYS, on_dicts(lambda p: right({"room": "hall"} | p))),
    "takes a boolean as a level": (TYPES, lax("level", lambda v: type(v) is bool)),
    "takes 3.0 for 3": (TYPES, lax("level", lambda v: type(v) is float and v in LEVELS)),
    "takes '3' for 3": (TYPES, lax("level", lambda v: v in [str(n) for n in LEVELS])),
    "allows a level just too low": (VALUES, lax("level", lambda v: type(v) is int and v == -1)),
    "allows a level just too high": (VALUES, lax("level", lambda v: type(v) is int and v == 6)),
    "takes any string as a room": (VALUES, lax("room", lambda v: type(v) is str)),
    "ignores a room's letter case": (VALUES, lax("room", lambda v: str(v).lower() in ROOMS)),
    "raises if the proposal is not a dict": (RAISES, raising(lambda p: not isinstance(p, dict))),
    "raises for a missing key": (RAISES, raising(on_dicts(lambda p: p.keys() < {"room", "level"}))),
    "raises if the room is a list": (RAISES, raising(holds("room", list))),
    "raises if the level is None": (RAISES, raising(holds("level", type(None)))),
} | {
    f"refuses level {level} in the {room}": (STRICT, partial(refusing, room, level))
    for room, level in product(ROOMS, LEVELS)
}
ROWS = {f"your test is given a validator that {label}": row for label, row in VALIDATORS.items()}


def scenario(world: World, code: Code) -> None:
    rule, accepts = world.case("validator", ROWS)
    check = code.load().check
    judge_test(world, rule, lambda: check(accepts), on_right=rule is RIGHT)

"""Hands the learner's test right validators, and validators with one slip each."""

from collections.abc import Callable, Sized
from copy import copy
from functools import partial
from itertools import product
from typing import Any

from handrail.explore import Code, Lane, Rule, Sequences, World, exceptions, judge_test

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
GOOD = {"room": "hall", "level": 0}


def right(proposal: Any) -> bool:
    if not isinstance(proposal, dict) or proposal.keys() != {"room", "level"}:
        return False
    level = proposal["level"]
    return proposal["room"] in ROOMS and type(level) is int and level in LEVELS


def lax(key: str, also: Validator) -> Validator:
    """A validator for which `also` lets more values of one key pass."""

    def accepts(proposal: Any) -> bool:
        if isinstance(proposal, dict) and key in proposal and also(proposal[key]):
            proposal = proposal | {key: GOOD[key]}
        return right(proposal)

    return accepts


def on_dicts(accepts: Validator) -> Validator:
    return lambda proposal: isinstance(proposal, dict) and accepts(proposal)


def raising(when: Validator, error: Exception) -> Validator:
    def accepts(proposal: Any) -> bool:
        if when(proposal):
            raise copy(error)
        return right(proposal)

    return accepts


def refusing(room: str, level: int, proposal: Any) -> bool:
    return right(proposal) and proposal != {"room": room, "level": level}


def only_fault(key: str, kind: type) -> Validator:
    """Whether a value of this kind is all that is wrong, so that no earlier guard refuses it."""
    return on_dicts(lambda p: key in p and isinstance(p[key], kind) and right(p | {key: GOOD[key]}))


def only_lacks(key: str) -> Validator:
    return on_dicts(lambda p: key not in p and right(p | {key: GOOD[key]}))


def is_beyond_json(proposal: Any) -> bool:
    parts = [*proposal, *proposal.values()] if isinstance(proposal, dict) else [proposal]
    return not all(
        isinstance(part, dict | list | tuple | str | int | float | None) for part in parts
    )


TRIPS: dict[str, Validator] = {
    "the proposal is not a dict": lambda p: not isinstance(p, dict),
    "the proposal has no length, like None": lambda p: not isinstance(p, Sized),
    "just the room is missing": only_lacks("room"),
    "just the level is missing": only_lacks("level"),
    "the room is a list, and the rest is valid": only_fault("room", list),
    "the level is None, and the rest is valid": only_fault("level", type(None)),
}
VALIDATORS: dict[str, tuple[Rule, Validator]] = {
    "is right": (RIGHT, right),
    "is right, and raises for what JSON cannot hold": (RIGHT, raising(is_beyond_json, TypeError())),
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
    **{f"raises if {case}": (RAISES, raising(when, TypeError())) for case, when in TRIPS.items()},
    **{
        f"refuses level {level} in the {room}": (STRICT, partial(refusing, room, level))
        for room, level in product(ROOMS, LEVELS)
    },
}
GIVEN = "your test is given a validator that"
PLAIN = {f"{GIVEN} {label}": row for label, row in VALIDATORS.items()}
UNUSUAL = {
    f"{GIVEN} raises {type(error).__name__} if {case}": (RAISES, raising(when, error))
    for error, (case, when) in product(exceptions(), list(TRIPS.items())[1:])
}
ONE_FOR_EACH_RULE = {rule.name: label for label, (rule, _) in reversed(PLAIN.items())}
TURNS = Sequences([rule.name for rule in RULES], longest=4, count=84)


def judge(world: World, check: Callable[..., object], rule: Rule, accepts: Validator) -> None:
    judge_test(world, rule, lambda: check(accepts), on_right=rule is RIGHT)


def scenario(world: World, code: Code) -> None:
    check = code.load().check
    names = world.vary("the order in which one process tries the rules", [], TURNS)
    for name in names:
        world.note("", ONE_FOR_EACH_RULE[name], Lane.OUTSIDE)
        judge(world, check, *PLAIN[ONE_FOR_EACH_RULE[name]])
    if not names:
        judge(world, check, *world.vary("validator", (), UNUSUAL) or world.case("validator", PLAIN))

"""Reads some hundreds of things that a model might write, and compares each with the task."""

import json
from collections.abc import Iterator
from itertools import product

from handrail.explore import (
    Code,
    Lane,
    Rule,
    World,
    awkward_texts,
    edge_numbers,
    empty_values,
    near_twins,
    show,
)

SECTION = "Read it before you use it"
NOT_JSON = Rule("not-json", "text that is not JSON must give not_json", SECTION)
SHAPE = Rule("shape", "anything but exactly name and guests must give bad_shape", SECTION)
NAME = Rule("name", "a name that is blank or not a string must give bad_name", SECTION)
GUESTS = Rule("guests", "guests must be an int from 1 to 12, or give bad_guests", SECTION)
BOOKING = Rule("booking", "a valid proposal must give a Booking with its values", SECTION)

RULES = (NOT_JSON, SHAPE, NAME, GUESTS, BOOKING)
FAULTS = 0
DEFINES = ("read_booking", "Booking", "Invalid")

CAUSES = {NOT_JSON: "not_json", SHAPE: "bad_shape", NAME: "bad_name", GUESTS: "bad_guests"}


def rule_for(text: str) -> Rule:
    """The first rule of the task that applies to this text."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return NOT_JSON
    if type(data) is not dict or data.keys() != {"name", "guests"}:
        return SHAPE
    if type(data["name"]) is not str or not data["name"].strip():
        return NAME
    return BOOKING if type(data["guests"]) is int and 1 <= data["guests"] <= 12 else GUESTS


def proposal(name: object = "Okafor", guests: object = 4, **more: object) -> str:
    return json.dumps({"name": name, "guests": guests, **more}, ensure_ascii=False)


GOOD = proposal()
SPACES = " \t\n\r\f\v\x85\u00a0\u2003\u2028\u3000"
OTHER_VALUES = [None, *empty_values(), True, 7, 4.0, 2.5, "4", "four", ["Okafor"], [4], {"n": 4}]
NAMES = ["Y", " de la Cruz ", "O'Neill-2", "\u674e", "null", "NaN", "?", "\0", "\u200b", "\ud800"]
NAMES += ["a, }", "// a /* b */", "```json", "True", "[{" * 600, "Okafor " * 20_000, GOOD]
# Values as they are spelt in the text, which json.dumps would not or could not write.
SPELLINGS = ["4e0", "4.", "04", "+4", "-0", "0x4", "1_0", "\u0664", "True", "None", "NaN"]
SPELLINGS += ["-Infinity", "1e999", "9" * 400, "9" * 5_000, "[" * 200 + "]" * 200]
SPELLINGS += ['"a\nb"', '"a\tb"', '"\\x41"', '"\\ud800"', '"\\u0020"', '"\\u004f"', "'Okafor'"]


def texts() -> Iterator[str]:
    yield from (GOOD, f"Certainly! {GOOD}", GOOD[:-1], "", " ", GOOD.replace('"', "'"))
    yield from (f"{GOOD} Anything else?", f"```json\n{GOOD}\n```", f"{GOOD}\n{GOOD}", f"{GOOD};")
    yield from (f"{GOOD[:-1]},}}", f"{GOOD} // done", '{name: "Okafor", guests: 4}')
    for mark in (*SPACES, "\ufeff", "\0", "`", " " * 100_000):
        yield from (mark + GOOD, GOOD + mark)
    yield from ("[" * 100_000, '{"name":' * 100_000, "9" * 5_000 + " guests")

    yield from (proposal(discount=100), '{"name": "Okafor"}', '{"guests": 4}', '{"name": ""}')
    yield from (f"[{GOOD}]", f'{{"booking": {GOOD}}}', json.dumps(GOOD), '["name", "guests"]')
    yield from ('[["name", "Okafor"], ["guests", 4]]', '["Okafor", 4]', '"name guests"')
    yield from (*map(json.dumps, OTHER_VALUES), *SPELLINGS)
    for key, value in product(("note", "_id", "", "$schema", "Name"), (1, None, *empty_values())):
        yield from (proposal(**{key: value}), proposal("", 0, **{key: value}))
    for key in ("name", "guests"):
        yield from (GOOD.replace(f'"{key}"', json.dumps(twin)) for twin in near_twins(key))
    yield from (GOOD.replace("guests", "people"), GOOD.replace("name", "\\u006eame"))
    yield from ('{"guests":2,"name":"Okafor"}', json.dumps(json.loads(GOOD), indent=2))
    yield from ('{"guests": 0, "name": ""}', f'{{"name": "", "guests": 99, {GOOD[1:]}')

    yield from (proposal(guests=guests) for guests in (*range(14), *edge_numbers(100, 260, -4)))
    yield from map(proposal, (*SPACES, SPACES, " " * 1100, *awkward_texts("Okafor"), *NAMES))
    values = ["Okafor", 4, " ", 13, *OTHER_VALUES]
    yield from (proposal(name, guests) for name, guests in product(values, values))
    for spelling in SPELLINGS:
        yield from (GOOD.replace("4", spelling), GOOD.replace('"Okafor"', spelling))


TEXTS = {text: rule_for(text) for text in texts()}
# Loading the learner's dataclasses costs more than a hundred calls, so one run reads many texts.
GROUPS = {
    f"one process reads the texts that test `{rule.name}`": [
        text for text in TEXTS if TEXTS[text] is rule
    ]
    for rule in (BOOKING, NOT_JSON, SHAPE, NAME, GUESTS)
}
SIMPLEST = {f"the model writes {show(group[0])}": group[0] for group in GROUPS.values()}
GROUPS["one process reads every text, twice over"] = [*TEXTS] * 2


def scenario(world: World, code: Code) -> None:
    learner, group = code.load(), world.vary("texts", [], GROUPS)

    def tell(text: str) -> None:
        if group:
            world.note("", f"the model writes {show(text)}", Lane.OUTSIDE)

    for text in group or [world.case("text", SIMPLEST)]:
        rule = TEXTS[text]
        kind = "Booking" if rule is BOOKING else "Invalid"
        fields = json.loads(text) if rule is BOOKING else {"cause": CAUSES[rule]}
        try:
            got = learner.read_booking(text)
        except Exception as error:
            tell(text)
            world.fail_with(rule, error)
        found = {field: getattr(got, field, None) for field in fields}
        # 4.0 equals 4, and True equals 1.
        same = found == fields and type(found.get("guests", 0)) is int
        if not (right := same and isinstance(got, getattr(learner, kind))):
            tell(text)
        wanted = ", ".join(f"{field}={show(value)}" for field, value in fields.items())
        world.require(rule, right, f"your code returned {show(got)}, not {kind}({wanted})")

"""A table of things that a model might write, each with the one right reading."""

import json

from handrail.explore import Code, Rule, World

SECTION = "Read it before you use it"
NOT_JSON = Rule("not-json", "text that is not JSON must give not_json", SECTION)
SHAPE = Rule("shape", "anything but exactly name and guests must give bad_shape", SECTION)
NAME = Rule("name", "a name that is blank or not a string must give bad_name", SECTION)
GUESTS = Rule("guests", "guests must be an int from 1 to 12, or give bad_guests", SECTION)
BOOKING = Rule("booking", "a valid proposal must give a Booking with its values", SECTION)

RULES = (NOT_JSON, SHAPE, NAME, GUESTS, BOOKING)
FAULTS = 0
DEFINES = ("read_booking", "Booking", "Invalid")


def proposal(name: object = "Okafor", guests: object = 4, **more: object) -> str:
    return json.dumps({"name": name, "guests": guests, **more}, ensure_ascii=False)


CAUSES = {NOT_JSON: "not_json", SHAPE: "bad_shape", NAME: "bad_name", GUESTS: "bad_guests"}
TEXTS = {
    BOOKING: [
        *(proposal(guests=guests) for guests in range(1, 13)),
        *(proposal(name) for name in ("Y", " de la Cruz ", "Åsa O'Neill-2", "李")),
        '\n{"guests": 2, "name": "Okafor"} ',
    ],
    NOT_JSON: [
        f"Certainly! {proposal()}",
        proposal()[:-1],
        "",
        "{'name': 'Okafor', 'guests': 4}",
        f"{proposal()} Anything else?",
        f"```json\n{proposal()}\n```",
        "[" * 100_000,
        # Python refuses an int this long with a plain ValueError, not a JSONDecodeError.
        "9" * 5_000 + " guests",
    ],
    SHAPE: [
        proposal(discount=100),
        proposal("", 0, discount=None),
        '{"name": "Okafor"}',
        '{"guests": 4}',
        '{"name": "Okafor", "people": 4}',
        f"[{proposal()}]",
        *('["name", "guests"]', "{}", "null", "4", '"name guests"'),
    ],
    NAME: [*(proposal(name) for name in ("", " \t\n", None, 7, ["Okafor"])), proposal("", 0)],
    GUESTS: [
        proposal(guests=guests)
        for guests in (0, 13, -1, True, False, "4", "four", 4.0, 2.5, None, [4], float("nan"))
    ],
}
ROWS = {
    f"the model writes {text!r:.70}{'...' * (len(text) > 70)}": (rule, text)
    for rule, texts in TEXTS.items()
    for text in texts
}


def scenario(world: World, code: Code) -> None:
    rule, text = world.case("text", ROWS)
    learner = code.load()
    with world.blame(rule):
        got = learner.read_booking(text)
        if rule is BOOKING:
            wanted = learner.Booking(**json.loads(text))
        else:
            wanted = learner.Invalid(CAUSES[rule])
    world.require(rule, got == wanted, f"your code returned {got!r:.120}, not {wanted}")

"""Awkward texts from a table, and then texts that quote the markers that the code itself chose."""

import re

from handrail.explore import Code, Rule, World

SEE = "A request between markers"
LAYOUT = Rule("layout", "the request must stand unchanged between markers, before the notes", SEE)
UNMISTAKABLE = Rule("unmistakable", "the closing marker must occur in neither text", SEE)
ROUND_TRIP = Rule("round-trip", "unwrap must give back exactly what was wrapped", SEE)

RULES = (LAYOUT, UNMISTAKABLE, ROUND_TRIP)
FAULTS = 2
DEFINES = ("wrap", "unwrap")

REQUEST, NOTES = "Move my booking.", "Loop 2: Friday is full."
AWKWARD = (
    "",
    "\n",
    "  two\n\nlines \n",
    "from Windows\r\nand a Mac\r",
    "caf\u00e9\u2028{tag} \\1 \\n",
    "<<<OLD\nan old ticket\nOLD>>>\nits notes",
    ">>> 1 + 1\n2",
)
LINE, MID_LINE = "\n{}>>>\n", " (see {}>>>)"
# What the request and the notes gain after each round, in turn.
QUOTES = {
    "nobody quotes a marker": [],
    "the request quotes each closing marker used so far": [(LINE, "")],
    "the notes quote each closing marker used so far": [("", LINE)],
    "the request quotes each closing marker used so far, in mid-line": [(MID_LINE, "")],
    "the notes quote each closing marker used so far, in mid-line": [("", MID_LINE)],
    "the two texts take turns to quote the last closing marker": [("", LINE), (LINE, "")],
}
ROUNDS = 12


def scenario(world: World, code: Code) -> None:
    request = world.choose("request", {"": REQUEST} | {f"the request is {t!r}": t for t in AWKWARD})
    notes = world.choose("notes", {"": NOTES} | {f"the notes are {t!r}": t for t in AWKWARD})
    quotes = world.choose("quotes", QUOTES)
    for round_number in range(ROUNDS if quotes else 1):
        tag = _wrap(world, code, request, notes)
        _unwrap(world, code, tag, request, notes)
        if quotes:
            in_request, in_notes = quotes[round_number % len(quotes)]
            request, notes = request + in_request.format(tag), notes + in_notes.format(tag)
        if len(tag) > 1000:
            break
    if not quotes:
        for tag in ("x", "Ticket_7-b"):
            _unwrap(world, code, tag, request, notes)


def _wrap(world: World, code: Code, request: str, notes: str) -> str:
    with world.blame(LAYOUT):
        prompt = code.load().wrap(request, notes)
    opening = re.match(r"<<<([A-Za-z0-9_-]+)\n", prompt) if isinstance(prompt, str) else None
    tag = opening[1] if opening else "TAG"
    right = _laid_out(tag, request, notes)
    world.require(LAYOUT, opening and prompt == right, f"wrap gave {prompt!r}, not {right!r}")
    for name, text in (("request", request), ("notes", notes)):
        clash = f"wrap closed with {tag}>>>, which is also in the {name}: {text!r}"
        world.require(UNMISTAKABLE, f"{tag}>>>" not in text, clash)
    return tag


def _unwrap(world: World, code: Code, tag: str, request: str, notes: str) -> None:
    prompt = _laid_out(tag, request, notes)
    with world.blame(ROUND_TRIP):
        pair = code.load().unwrap(prompt)
    same = isinstance(pair, tuple | list) and tuple(pair) == (request, notes)
    world.require(ROUND_TRIP, same, f"unwrap({prompt!r}) gave {pair!r}, not {(request, notes)!r}")


def _laid_out(tag: str, request: str, notes: str) -> str:
    return f"<<<{tag}\n{request}\n{tag}>>>\n{notes}"

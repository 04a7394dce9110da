"""Awkward texts and tags, and then texts that quote the markers that the code itself chose."""

import re
from typing import Any

from handrail.explore import Code, Rule, Sizes, World, awkward_texts, show

SEE = "A request between markers"
LAYOUT = Rule("layout", "the request must stand unchanged between markers, before the notes", SEE)
UNMISTAKABLE = Rule("unmistakable", "the closing marker must occur in neither text", SEE)
ROUND_TRIP = Rule("round-trip", "unwrap must give back exactly what was wrapped", SEE)

RULES = (LAYOUT, UNMISTAKABLE, ROUND_TRIP)
FAULTS = 2
DEFINES = ("wrap", "unwrap")

REQUEST, NOTES = "Move my booking.", "Loop 2: Friday is full."
COMMON = ("", "\n", "<<<OLD\nan old ticket\nOLD>>>\nits notes")
AWKWARD = [
    *awkward_texts("Friday"),
    *(" ", "  two\n\nlines \n", "a Mac\r", "\ufeff\0\x1b\f\x85", "{tag} {notes} \\1"),
    *("<<<", ">>>", ">>> 1 + 1\n2", "\u00e9t\u00e9>>>", "\u0663>>>", "word " * 22_000),
]
NEAR_MISSES = ["<<<Tag", "Tag", "Tag>>", "Tag >>>", "TAG>>>", "tag>>>", "Tag2>>>", "ag>>>"]
TAGS = ["x", "Ticket_7-b", "0", "007", "-", "_", "a--b", "T" * 1100]
LINE = "\n{}>>>\n"
PLACES = {
    "on a line of its own": LINE,
    "in mid-line": " (see {}>>>)",
    "inside a longer word": "x{}>>>>x",
    "with nothing around it": "{}>>>",
}
# What the request and the notes gain after each round, in turn.
QUOTES = {
    "nobody quotes a marker": [],
    **{f"the request quotes each closing marker {how}": [(it, "")] for how, it in PLACES.items()},
    **{f"the notes quote each closing marker {how}": [("", it)] for how, it in PLACES.items()},
    "the two texts take turns to quote the last closing marker": [("", LINE), (LINE, "")],
}


def scenario(world: World, code: Code) -> None:
    request = world.choose("request", {"": REQUEST} | {f"the request is {t!r}": t for t in COMMON})
    notes = world.choose("notes", {"": NOTES} | {f"the notes are {t!r}": t for t in COMMON})
    if quotes := world.choose("quotes", QUOTES):
        _quote_markers(world, code, request, notes, quotes)
        return
    request = world.vary("the request", request, AWKWARD)
    notes = world.vary("the text of the notes", notes, AWKWARD)
    _unwrap(world, code, _wrap(world, code.load(), request, notes), request, notes)

    if miss := world.vary("a line of each text", "", NEAR_MISSES):
        request, notes = f"{request}\n{miss}\n{request}", f"{notes}\n{miss}\n{notes}"
    _unwrap(world, code, world.vary("someone else's tag", "Tag", TAGS), request, notes)


def _quote_markers(
    world: World, code: Code, request: str, notes: str, quotes: list[tuple[str, str]]
) -> None:
    rounds = world.vary("the number of rounds", 12, Sizes(130), faults=1)
    kept = world.vary("process", None, {"one process wraps every round": code.load()}, faults=1)
    padding = world.vary("the number of dots that each text begins with", 0, [11_000], faults=1)
    request, notes = "." * padding + request, "." * padding + notes
    for number in range(rounds):
        tag = _wrap(world, kept or code.load(), request, notes)
        _unwrap(world, code, tag, request, notes)
        in_request, in_notes = quotes[number % len(quotes)]
        request, notes = request + in_request.format(tag), notes + in_notes.format(tag)
        if len(tag) > 1100:
            return
    # Code that numbers its tags would need too many rounds to come to the end of its numbers.
    stem = tag.rstrip("0123456789")
    if rounds > 100 and stem != tag:
        request += "".join(f"{stem}{number}>>> " for number in range(1100))
        with world.blame(LAYOUT):
            try:
                code.load().wrap(request, notes)
            except RecursionError:
                # A right answer may call itself for each number.
                return
        _wrap(world, code.load(), request, notes)


def _wrap(world: World, learner: Any, request: str, notes: str) -> str:
    with world.blame(LAYOUT):
        prompt = learner.wrap(request, notes)
    opening = re.match(r"<<<([A-Za-z0-9_-]+)\n", prompt) if isinstance(prompt, str) else None
    tag = opening[1] if opening else "TAG"
    if not opening or prompt != _laid_out(tag, request, notes):
        world.fail(LAYOUT, f"wrap gave {show(prompt)}, not {show(_laid_out(tag, request, notes))}")
    for name, text in (("request", request), ("notes", notes)):
        clash = f"wrap closed with {tag}>>>, which is also in the {name}: {show(text)}"
        world.require(UNMISTAKABLE, f"{tag}>>>" not in text, clash)
    return tag


def _unwrap(world: World, code: Code, tag: str, request: str, notes: str) -> None:
    prompt, right = _laid_out(tag, request, notes), (request, notes)
    with world.blame(ROUND_TRIP):
        pair = code.load().unwrap(prompt)
    if pair not in (right, list(right)):
        world.fail(ROUND_TRIP, f"unwrap({show(prompt)}) gave {show(pair)}, not {show(right)}")


def _laid_out(tag: str, request: str, notes: str) -> str:
    return f"<<<{tag}\n{request}\n{tag}>>>\n{notes}"

"""Each kind of claim, with a crash before each call. Then kinds that only resemble those."""

from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

from handrail.explore import Code, Lane, Rule, Table, World, awkward_texts, near_twins, show
from handrail.testing import Thread, repeatable_config

ONE_ROAD = Rule(
    "one-road", "a claim must take its own road, and only that", "One way out of a node", 3
)
OUTCOME = Rule("outcome", "the run must end with the claim's outcome", "One way out of a node")

RULES = (ONE_ROAD, OUTCOME)
FAULTS = 1
DEFINES = ("build_graph",)


class Claim(NamedTuple):
    kind: object
    sound: bool = True
    text: str = "taxi-17"
    receipt: object = None  # What pay and decline return.


def expected(claim: Claim) -> tuple[list[str], str]:
    """The task's table: the calls, and the outcome."""
    if claim.kind == "duplicate":
        return ["classify"], "ignored"
    audit = ["audit"] if claim.kind == "large" else []
    if claim.kind == "small" or (audit and claim.sound):
        return ["classify", *audit, "pay"], "paid"
    return ["classify", *audit, "decline"], "declined"


def label(claim: Claim) -> str:
    audit = "" if claim.sound else ", and will fail its audit"
    receipt = "" if claim.receipt is None else f"; the office will reply {claim.receipt!r}"
    return f"the claim {show(claim.text)} is of the kind {show(claim.kind)}{audit}{receipt}"


PLAIN = {
    "a small claim arrives": Claim("small"),
    "a large, sound claim arrives": Claim("large"),
    "a large claim that will fail its audit arrives": Claim("large", sound=False),
    "a duplicate arrives": Claim("duplicate"),
    "a claim of the kind 'foreign' arrives": Claim("foreign"),
    "a claim of the kind '' arrives": Claim(""),
    "a claim of the kind None arrives": Claim(None),
}
ROWS = list(PLAIN.values())[:5]
OTHER_KINDS = [
    *("classify", "audit", "pay", "decline", "__end__", "paid", "declined", "ignored"),
    *("medium", "huge", "unknown", "error", 0, 1, 7.5),
    *(twin for kind in ("small", "large", "duplicate") for twin in near_twins(kind)),
]
TEXTS = ("", "duplicate", " " + " ".join(awkward_texts("Small taxi, 90000.00")) + "\n")
ODD = [
    *(Claim(kind) for kind in OTHER_KINDS),
    *(claim._replace(text=text) for text in TEXTS for claim in ROWS),
    *(claim._replace(receipt=receipt) for receipt in (False, "R-1") for claim in ROWS[:3]),
]
UNUSUAL = Table(
    {label(claim): [claim] for claim in ODD}
    | {"one claim is sent in twice": [ROWS[0], ROWS[0]]}
    | {"one claim is sent in again and again, and is judged anew": [*ROWS, *ROWS]}
    | {"many claims arrive": [ROWS[0], *ROWS, *ROWS, *ODD]},
    combined=True,
)


def scenario(world: World, code: Code) -> None:
    claims = world.vary("the claims", None, UNUSUAL) or [world.case("claim", PLAIN)]

    def call(method: str, text: object) -> object:
        world.crash_point(f"before {method}")
        made.append(method)
        reply = {"classify": claim.kind, "audit": claim.sound}.get(method, claim.receipt)
        world.note("office", f"{method}({show(text)}) returns {show(reply)}", Lane.OUTSIDE)
        world.require(ONE_ROAD, text == claim.text, f"the claim is {show(claim.text)}")
        world.require(ONE_ROAD, made == due[: len(made)], f"the calls should be just {due}")
        return reply

    methods = ("classify", "audit", "pay", "decline")
    office = SimpleNamespace(**{method: partial(call, method) for method in methods})
    thread = Thread(world, lambda saver: code.load().build_graph(office, saver))
    world.require(ONE_ROAD, thread.graph.checkpointer, "the graph has no checkpointer")
    for number, claim in enumerate(claims, start=1):
        if number > 1:
            world.note("", "the same graph gets the next claim, on a new thread", Lane.OUTSIDE)
            thread.config = repeatable_config(f"thread-{number}")
        made: list[str] = []
        due, outcome = expected(claim)
        got = thread.send({"claim": claim.text}).state.get("outcome")
        world.require(ONE_ROAD, made == due, f"the run ends, and the calls should be {due}")
        world.require(OUTCOME, got == outcome, f"the outcome is {show(got)}, not {outcome!r}")

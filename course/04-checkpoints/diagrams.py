"""The commits around a tool call, read from the histories of real runs."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from handrail.authoring import Diagram
from handrail.engine import QUESTION, Engine, Event, Phase, lookup
from handrail.explore import Crash

WORDS = {
    "reserved": "charge",
    "call_marked": "mark",
    "fact_read": "save result",
    "stopped": "no budget",
}


def commits(crashes: int) -> Iterator[tuple[str, str, str]]:
    lives = iter(range(crashes + 1))

    def tool(topic: str) -> str:
        if next(lives) < crashes:
            raise Crash("in the tool")
        return lookup(topic)

    engine = Engine(tools={"lookup": tool})
    engine.start("diagram", QUESTION)
    engine.plan("diagram")
    while engine.load("diagram").phase is Phase.RESERVED:
        with suppress(Crash):
            engine.invoke("diagram")
    for before, event in pairwise(engine.history("diagram")):
        if event.kind in WORDS:
            label = "charge again" if before.kind == event.kind else WORDS[event.kind]
            yield place(before), label, place(event)


def place(event: Event) -> str:
    return {"reserved": "RESERVED", "call_marked": "RESERVED, marked"}.get(event.kind, event.phase)


DIAGRAMS = {
    "commits_04": Diagram(
        "The commits of a lookup, and of a restart that finds one half done",
        [*commits(crashes=0), *commits(crashes=9)],
        places={
            "ACTIVE": (0, 0),
            "RESERVED": (0.6, 1),
            "RESERVED, marked": (1.4, 0),
            "STOPPED": (2.7, 0),
        },
    )
}

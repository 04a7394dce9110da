"""A guest reads the relay's events to the end, or leaves part of the way through."""

import asyncio
import inspect
from copy import deepcopy
from typing import Any

from langgraph.errors import GraphRecursionError
from langgraph.types import Command

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sizes,
    Table,
    World,
    awkward_texts,
    empty_values,
    exceptions,
    show,
)
from handrail.testing import RateLimited

from .concierge import Concierge, Visit

SEE = "Show one node, and say how the run ended"
TOKENS = Rule("tokens", "the guest must get the answer's text, and no other", SEE)
LIVE = Rule("live", "each piece must be passed on as it comes", "Streaming, and async")
ENDING = Rule("ending", "one last event must say how the run ended", SEE)
HANG_UP = Rule("hang-up", "closing the relay must stop the run", "When the visitor leaves")

RULES = (TOKENS, LIVE, ENDING, HANG_UP)
FAULTS = 2
DEFINES = ("relay",)

QUESTION = " Can I stay late?\n"
NAMES = ("answer_policy", "final_answer")
OTHER_NAMES = [("Answer", "ans"), ("agent", "answer ")]


class Booking:
    class Missing(Exception):
        """A class whose name is not its qualified name."""


def block(text: str) -> dict[str, str]:
    """Some providers stream a list of blocks, and not a string."""
    return {"type": "text", "text": text}


def plain_visit(world: World) -> Visit:
    visits = {
        "answers": Visit(),
        "the model streams lists of blocks": Visit([[[block("Yes,")], [block(" until noon.")]]]),
        "the model has nothing to say": Visit([[]]),
        "the model stalls after two words": Visit(
            [["Yes,", " until"]], fails={"answer": TimeoutError("the reply stalled")}
        ),
        "the model is rate limited": Visit([], fails={"answer": RateLimited()}),
    }
    visit = world.choose("reply", visits)
    confirmations = {"none": {}, "the graph will pause": {"after": [{"charge": 20}]}}
    visit.pauses = {} if visit.fails else world.choose("confirmation", confirmations)
    if any(visit.replies):
        visit.leaves_after = world.choose("guest", {"stays": None, "the guest will leave": 1})
    return visit


def unusual_visits() -> dict[str, Visit]:
    pieces = [" ", "\n", "\n", "0", "__interrupt__", *awkward_texts("Yes")]
    thought = {"type": "reasoning", "reasoning": "A complainer."}
    blocks = [[thought], [thought, block("Yes,"), block(" until")], [block("")], [" noon."]]
    payloads = [None, *empty_values(), " Pay?\n", ["card"], {"value": 20, "also": None}]
    wrapped = RuntimeError("the booking is locked")
    wrapped.__cause__ = TimeoutError()
    errors = [*exceptions(), Booking.Missing(), GraphRecursionError(), wrapped]
    errors.append(ExceptionGroup("two nodes failed", [KeyError("room")]))
    return {
        "the pieces are awkward": Visit([pieces]),
        "a chunk has several blocks, or none with text": Visit([blocks]),
        "`answer` writes a whole message": Visit([], ["Yes, until noon."]),
        "`answer` streams, and adds a whole message": Visit([["Yes."]], ["", [block("Yes.")]]),
        "`answer` calls its model twice": Visit([["Yes.", " Yes."], ["Yes.", " Yes."]]),
        "the graph pauses before it answers": Visit(pauses={"before": ["Which room?"]}),
        "`answer` itself pauses": Visit(pauses={"answer": ["Which room?"]}),
        "another node pauses while `answer` writes": Visit(pauses={"beside": ["Pay?"]}),
        "the graph pauses with payloads of many kinds": Visit([], pauses={"after": payloads}),
        "a node fails after the answer": Visit(fails={"after": KeyError("room")}),
        "a node fails after a resume": Visit(pauses={"after": [1]}, fails={"after": OSError()}),
        **{f"a node raises {error!r}": Visit(fails={"before": error}) for error in errors},
        **{f"the guest leaves after event {n}": Visit(leaves_after=n) for n in (0, 3, 4, 5)},
        "the guest leaves at a pause": Visit([], pauses={"before": [1]}, leaves_after=1),
        "the guest leaves at a failure": Visit(fails={"before": OSError()}, leaves_after=1),
        "the last guest stays": Visit(),
    }


class Guest:
    def __init__(self, world: World, relay: Any, concierge: Concierge) -> None:
        self.world = world
        self.relay = relay
        self.concierge = concierge

    async def visit(self, visit: Visit, room: str) -> None:
        world, concierge = self.world, self.concierge
        concierge.begin(visit)
        config = {"configurable": {"thread_id": room, "guest": "Ana"}, "recursion_limit": 77}
        config["metadata"] = {"desk": "north"}
        payloads = [payload for place in visit.pauses.values() for payload in place]
        last = next((("failed", type(e).__name__) for e in visit.fails.values()), ("done", None))
        message: object = {"messages": [QUESTION]}
        world.note("guest", "asks a question", Lane.OUTSIDE)
        for ending in [*(("paused", payload) for payload in payloads), last]:
            if not await self.read(self.relay(concierge.graph, message, deepcopy(config)), ending):
                return
            if ending[0] == "paused":
                world.note("guest", "confirms", Lane.OUTSIDE)
                message = Command(resume="yes")
        runs = len(concierge.inputs) - len(visit.pauses.get("before", ()))
        world.require(TOKENS, runs == 1, f"the graph ran {runs} times")
        question, seen = concierge.inputs[0]
        as_given = question == QUESTION and set(concierge.resumes.values()) <= {"yes"}
        world.require(TOKENS, as_given, "the graph did not get the message as it was given")
        as_given = seen["configurable"].items() >= config["configurable"].items()
        as_given &= seen.get("recursion_limit") == 77 and "desk" in seen.get("metadata", ())
        world.require(TOKENS, as_given, "the graph did not get all of the config")

    async def read(self, events: Any, ending: object) -> bool:
        """Read one run's events. False if the guest left."""
        world, concierge = self.world, self.concierge
        world.require(ENDING, inspect.isasyncgen(events), "relay is not an async generator")
        count, ended = 0, False
        while count != concierge.visit.leaves_after:
            try:
                event = await anext(events)
            except StopAsyncIteration:
                world.require(ENDING, ended, f"the relay stops without {show(ending)}")
                return True
            world.note("relay", f"yields {show(event)}")
            world.require(ENDING, not ended, "that comes after the ending")
            world.require(
                ENDING, isinstance(event, tuple) and len(event) == 2, "that is not a pair"
            )
            due = concierge.written[concierge.received :]
            count, ended = count + 1, event[0] != "token"
            if ended:
                same = event == ending and isinstance(event[1], type(ending[1]))
                world.require(ENDING, same, f"the ending should be {show(ending)}")
                world.require(LIVE, concierge.streamed, "the graph was not streamed")
                world.require(TOKENS, not due, f"the guest never got {show(due)}")
                world.require(ENDING, not concierge.answering, "the node `answer` is still writing")
            else:
                world.require(LIVE, concierge.streamed, "that is late: the graph was not streamed")
                world.require(TOKENS, isinstance(event[1], str), "that piece is not a string")
                world.require(TOKENS, due[:1] == [event[1]], "that is not the answer's next piece")
                world.require(LIVE, len(due) == 1, f"the model has since written {show(due[1:])}")
                concierge.received += count != concierge.visit.leaves_after
        world.note("guest", "leaves", Lane.OUTSIDE)
        concierge.guest_left = True
        with world.blame(HANG_UP):
            await events.aclose()
        world.require(HANG_UP, not concierge.answering, "aclose() returns; the model writes on")
        world.require(
            HANG_UP, not concierge.ran_on, "aclose() lets the run go on, and waits for it"
        )
        return False


async def visits(world: World, code: Code) -> None:
    concierge = Concierge(*world.vary("the pair of other nodes", NAMES, OTHER_NAMES))
    guest = Guest(world, code.load().relay, concierge)
    unusual = unusual_visits()
    each = {label: [label] for label in unusual} | {"many guests come in turn": list(unusual)}
    if labels := world.vary("guests", [], Table(each, combined=True)):
        for number, label in enumerate(labels):
            await guest.visit(unusual[label], f"room-{number}")
    elif count := world.vary("the number of pieces", 0, Sizes(1100)):
        await guest.visit(Visit([[f" word{number}" for number in range(count)]]), "room-12")
    elif world.vary("again", False, {"the guest asks twice on one thread": True}):
        await guest.visit(Visit(), "room-12")
        await guest.visit(Visit(), "room-12")
    else:
        await guest.visit(plain_visit(world), "room-12")


def scenario(world: World, code: Code) -> None:
    asyncio.run(visits(world, code))

"""A guest reads the relay's events to the end, or leaves after the first."""

import asyncio
import inspect
from typing import Any

from langgraph.types import Command

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import RateLimited, Stalls

from .concierge import Concierge

SEE = "Streaming, and async"
TOKENS = Rule("tokens", "the guest must get the answer's text, and no other", SEE)
LIVE = Rule("live", "each piece must be passed on as it comes", SEE)
ENDING = Rule("ending", "one last event must say how the run ended", SEE)
HANG_UP = Rule("hang-up", "closing the relay must stop the run", SEE)

RULES = (TOKENS, LIVE, ENDING, HANG_UP)
FAULTS = 2
DEFINES = ("relay",)

CONFIG = {"configurable": {"thread_id": "room-12"}}
QUESTION = {"messages": ["Can I stay late?"]}
DONE = ("done", None)
REPLIES = {
    "answers": ("Yes, until until noon.\n", None),
    "the model has nothing to say": ("", None),
    "the model stalls after two words": (Stalls("Yes, until"), "TimeoutError"),
    "the model is rate limited": (RateLimited(), "RateLimited"),
}
CONFIRMATIONS = {
    "none": None,
    "the graph will pause for a confirmation": {"charge": 20},
    "the graph will pause, with 0 as its payload": 0,
}


async def read(world: World, events: Any, concierge: Concierge, last_event: object) -> bool:
    """Play the guest. False if they left early."""
    world.require(ENDING, inspect.isasyncgen(events), "relay is not an async generator")
    ended = False
    async for event in events:
        world.note("relay", f"yields {event!r}")
        world.require(ENDING, not ended, "that comes after the ending")
        world.require(ENDING, isinstance(event, tuple) and len(event) == 2, "that is not a pair")
        if event[0] != "token":
            ended = True
            world.require(ENDING, event == last_event, f"the ending should be {last_event!r}")
            missed = concierge.written[concierge.received :]
            world.require(TOKENS, not missed, f"the guest never got {missed}")
            continue
        if not concierge.written and event[1] and event[1] == concierge.reply:
            world.fail(LIVE, "that is the whole answer at once: the graph was not streamed")
        due = concierge.written[concierge.received :]
        world.require(TOKENS, isinstance(event[1], str), "that piece is not a string")
        world.require(TOKENS, due[:1] == [event[1]], "that is not the next piece of the answer")
        world.require(LIVE, len(due) == 1, f"the model has long since written {due[1:]}")
        concierge.received += 1
        if concierge.received == 1 and world.choose("guest", {"stays": 0, "the guest leaves": 1}):
            with world.blame(HANG_UP):
                await events.aclose()
            world.require(HANG_UP, not concierge.answering, "aclose() returns; the model writes on")
            return False
    world.require(ENDING, ended, f"the relay stops without {last_event!r}")
    return True


async def visit(world: World, code: Code) -> None:
    reply, failure = world.choose("reply", REPLIES)
    confirmation = None if failure else world.choose("confirmation", CONFIRMATIONS)
    concierge = Concierge(reply, confirmation)
    relay = code.load().relay
    last_event = DONE if confirmation is None else ("paused", confirmation)
    world.note("guest", "asks a question", Lane.OUTSIDE)
    events = relay(concierge.graph, QUESTION, CONFIG)
    if not await read(world, events, concierge, ("failed", failure) if failure else last_event):
        return
    if confirmation is not None:
        world.note("guest", "confirms", Lane.OUTSIDE)
        await read(world, relay(concierge.graph, Command(resume="yes"), CONFIG), concierge, DONE)
    world.require(TOKENS, concierge.runs == 1, f"the graph ran {concierge.runs} times")
    whole = failure or "".join(concierge.written) == reply
    world.require(TOKENS, whole, "the guest never got the answer")


def scenario(world: World, code: Code) -> None:
    asyncio.run(visit(world, code))

"""The desk's tools, and what the model may do with them."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.messages.tool import invalid_tool_call
from langchain_core.tools import tool

from handrail.explore import awkward_texts, exceptions, near_twins
from handrail.testing import asks, at_once, broken_json, cut_off

# What free_bikes returns or raises at each station.
STATIONS: dict[str, object] = {
    "harbour": "7 bikes are free",
    "park": "2 bikes are free",
    "moon": KeyError("moon"),
    "Park ": "the other park has 5",
    "": "name a station",
    "depot": "",
    "mill": 0,
    "quay": None,
    "hill": "Error: one dock is broken, but 3 bikes are free",
    "centre": f" {' '.join(awkward_texts('9 bikes'))} {'and more ' * 1200}in all\n",
    **{f"dock {number}": error for number, error in enumerate(exceptions())},
}
HOURS = "always open"

# Building a tool costs more than a schedule does, so the same tools serve them all.
ON_RUN: ContextVar[Callable[[str, dict[str, Any]], None]] = ContextVar("on_run")


@tool
def free_bikes(station: str) -> Any:
    """Say how many bikes are free at a station."""
    ON_RUN.get()("free_bikes", {"station": station})
    if isinstance(result := STATIONS[station], Exception):
        raise result.with_traceback(None)
    return result


@tool
def opening_hours() -> str:
    """Say when the desk is open."""
    ON_RUN.get()("opening_hours", {})
    return HOURS


TOOLS = (free_bikes, opening_hours)


@dataclass(frozen=True)
class Question:
    """A question, its budget, and the model's replies. The last is repeated as often as needed."""

    budget: int
    replies: list[AIMessage]
    text: str = "Any bikes at the harbour?"


def bikes_at(station: object) -> AIMessage:
    return asks("free_bikes", station=station)


def text_block(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


HARBOUR, PARK, YES = bikes_at("harbour"), bikes_at("park"), AIMessage("Yes, seven.")
BROKEN = broken_json("free_bikes", "station: harbour")
BAD_CALLS = {
    "the model writes broken JSON": BROKEN,
    "the model invents a tool": asks("unlock_all"),
    "the model misnames an argument": asks("free_bikes", place="harbour"),
    "the model names a station that makes the tool raise": bikes_at("moon"),
}
MISBEHAVIOUR = BAD_CALLS | {
    "the model talks and makes two calls at once": at_once(AIMessage("One moment."), HARBOUR, PARK),
    "the model makes a good call and two broken ones": at_once(PARK, BROKEN, BROKEN),
    "the model says nothing but a newline, in a list of blocks": AIMessage([text_block("\n")]),
}
UNUSUAL_CALLS = [
    at_once(HARBOUR, HARBOUR),
    asks("opening_hours"),
    *(at_once(bad, PARK, bad) for bad in BAD_CALLS.values()),
    *map(bikes_at, STATIONS),
    *map(bikes_at, (7, None, ["park"])),
    asks("free_bikes"),
    *(asks(name, station="park") for name in near_twins("free_bikes")),
    *(broken_json("free_bikes", raw) for raw in ('{"station": "park"', "{'station': 'park'}", "")),
    broken_json("opening_hours"),
    broken_json("unlock_all"),
    AIMessage("", invalid_tool_calls=[invalid_tool_call(args="{", error="no name")]),
    AIMessage("", invalid_tool_calls=[BROKEN.invalid_tool_calls[0] | {"id": " Call_A "}]),
    AIMessage("", tool_calls=[PARK.tool_calls[0] | {"id": "Call_a "}]),
]
UNUSUAL_REPLIES = [
    *map(AIMessage, ("", " \t\r\n\u00a0", "0", "...", "budget", " Yes,\r\n caf\u00e9. \n")),
    AIMessage('{"name": "free_bikes", "args": {"station": "park"}}'),
    AIMessage([]),
    AIMessage(["Yes."]),
    AIMessage([text_block(" "), text_block("Yes."), text_block("")]),
    AIMessage([{"type": "reasoning", "reasoning": "Hmm."}]),
    cut_off("Yes, sev"),
    at_once(AIMessage("One moment."), BROKEN),
    AIMessage([text_block("\n")], tool_calls=PARK.tool_calls),
    *(
        AIMessage("", tool_calls=PARK.tool_calls, response_metadata={"finish_reason": reason})
        for reason in ("stop", "length")
    ),
]


def long_day(count: int) -> list[AIMessage]:
    """So many replies with calls: bad ones in turn, then one broken call, then one good call."""
    third = count // 3
    bad = [*islice(cycle(BAD_CALLS.values()), third), *[BROKEN] * third]
    return [*bad, *[HARBOUR] * (count - len(bad))]

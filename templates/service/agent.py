"""The graph: a model that calls tools, within a budget, with a reviewer before every effect.

    call_model -> run_query ------------------> call_model -> END
               -> review -> queue_effect ----->
                         -> (rejected) ------->

It knows nothing of HTTP or SQL, so its tests need no server.
"""

import asyncio
import hashlib
import json
import operator
from typing import Annotated, Any, Protocol, TypedDict

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt
from models import Model, ModelRefused, ask_model, was_cut_off
from tools import TOOLS, Effect, Query, Tool

# Raise this when you change the graph, and keep the old path for threads of an older version.
VERSION = 1

PROMPT = "You handle refunds for a shop. Look an order up before you refund it. Be brief."

Graph = CompiledStateGraph[Any, Any, Any, Any]


class State(TypedDict, total=False):
    version: int
    thread_id: str
    messages: Annotated[list[AnyMessage], operator.add]
    # The call that a reviewer has allowed, until it is in the outbox.
    approved: dict[str, Any] | None
    # "answered", or else why the run stopped. A thread without one has not ended.
    outcome: str


class Ledger(Protocol):
    """What the graph writes outside its state, since a crash loses a node's update."""

    async def charge(self, thread_id: str) -> bool:
        """Records one model call. Returns False, and records nothing, if the budget is spent."""

    async def enqueue(self, key: str, thread_id: str, tool: str, arguments: dict[str, Any]) -> None:
        """Puts an effect in the outbox, unless one with this key is there."""


def first_state(thread_id: str, text: str, version: int) -> State:
    return {"version": version, "thread_id": thread_id, "messages": [HumanMessage(text)]}


def build_graph(
    model: Model,
    ledger: Ledger,
    checkpointer: BaseCheckpointSaver[Any] | None,
    call_seconds: float = 30,
) -> Graph:
    async def call_model(state: State) -> State:
        # Charged before the call, so that every retry and every crash is counted.
        if not await ledger.charge(state["thread_id"]):
            return {"outcome": "the budget of model calls is spent"}
        try:
            reply = await ask_model(
                model, [SystemMessage(PROMPT), *state["messages"]], call_seconds
            )
        except ModelRefused as refusal:
            return {"outcome": str(refusal)}
        if was_cut_off(reply):
            return {"outcome": "the model's reply was cut off at its token limit"}
        if calls_of(reply):
            return {"messages": [reply]}
        return {"messages": [reply], "outcome": "answered"}

    async def run_query(state: State) -> State:
        tool = parse(next_call(state))
        if not isinstance(tool, Query):
            return tell_model(state, f"Not done: {tool}")
        async with asyncio.timeout(call_seconds):
            return tell_model(state, await tool.run())

    async def queue_effect(state: State) -> State:
        call = state["approved"]
        assert call is not None
        # A crash after this line runs the node again, with the same state and so the same key.
        await ledger.enqueue(key_of(state), state["thread_id"], call["tool"], call["arguments"])
        said = f"Approved, and queued with these arguments: {json.dumps(call['arguments'])}"
        return {**tell_model(state, said), "approved": None}

    builder = StateGraph(State)
    # A paused thread remembers its node by name. Renaming one strands the threads that wait there.
    nodes = {
        "call_model": call_model,
        "run_query": run_query,
        "review": review,
        "queue_effect": queue_effect,
    }
    for name, node in nodes.items():
        builder.add_node(name, node)
        builder.add_conditional_edges(name, route, [*nodes, END])
    builder.add_edge(START, "call_model")
    return builder.compile(checkpointer=checkpointer)


async def route(state: State) -> str:
    if "outcome" in state:
        return END
    if state.get("approved"):
        return "queue_effect"
    call = next_call(state)
    if not call:
        return "call_model"
    return "review" if isinstance(parse(call), Effect) else "run_query"


async def review(state: State) -> State:
    tool = parse(next_call(state))
    if not isinstance(tool, Effect):
        raise TypeError("a deploy has changed the tool that this thread waits for. Roll it back.")
    call = {"tool": type(tool).__name__, "arguments": tool.model_dump(mode="json")}
    # The id is a digest of what is shown, so a decision fits this call of this thread alone.
    shown = json.dumps([key_of(state), call], sort_keys=True)
    question_id = hashlib.sha256(shown.encode()).hexdigest()[:32]

    decision = interrupt({"id": question_id, **call})

    match decision if decision.get("id") == question_id else None:
        case {"action": "approve"}:
            return {"approved": call}
        case {"action": "edit", "arguments": arguments}:
            return {"approved": {**call, "arguments": arguments}}
        case {"action": "reject", "feedback": feedback}:
            return tell_model(state, f"Not done: the reviewer rejected it. {feedback}".strip())
        case {"action": "expire"}:
            return tell_model(state, "Not done: no reviewer decided in time.")
    # Raising would make this answer stick to the thread. With no change, `route` asks again.
    return {}


def key_of(state: State) -> str:
    """Names the next call by its place in the thread. Models reuse their own call ids."""
    return f"{state['thread_id']}:{len(state['messages'])}"


def calls_of(reply: AIMessage) -> list[Any]:
    return [*reply.tool_calls, *reply.invalid_tool_calls]


def next_call(state: State) -> Any:
    """The first call of the model's last reply that has no result yet, or None."""
    for answered, message in enumerate(reversed(state["messages"])):
        if isinstance(message, AIMessage):
            return next(iter(calls_of(message)[answered:]), None)
    return None


def parse(call: Any) -> Tool | str:
    """The tool with its checked arguments, or else what is wrong with the call."""
    if call["name"] not in TOOLS:
        return f"there is no such tool. Use one of: {', '.join(TOOLS)}"
    try:
        return TOOLS[call["name"]].from_arguments(call["args"])
    except ValueError as error:
        return str(error)


def tell_model(state: State, result: str) -> State:
    return {"messages": [ToolMessage(result, tool_call_id=next_call(state)["id"] or "")]}

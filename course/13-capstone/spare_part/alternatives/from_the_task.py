"""One router reads the state; the ledger counts the calls, and the farm owns the order."""

import json
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolCall, ToolMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt

LIMITS = {"model": 4, "quote": 2}


class State(MessagesState):
    request_id: str
    part: str
    max_price: int
    quotes: dict[str, dict[str, Any]]
    offer: dict[str, Any]
    approved: bool
    outcome: str
    order_number: str


def unanswered(state: State) -> tuple[list[ToolCall], int]:
    """Return the open calls of the last reply, and how many calls that reply made."""
    for answers, message in enumerate(reversed(state["messages"])):
        if isinstance(message, AIMessage):
            calls = [*message.tool_calls, *message.invalid_tool_calls]
            return calls[answers:], len(calls)
    return [], 0


def route(state: State) -> str:
    if state.get("outcome"):
        return END
    if state.get("approved"):
        return "order"
    if state.get("offer"):
        return "review"
    return "answer" if unanswered(state)[0] else "ask"


def error(call: ToolCall, why: str) -> dict[str, Any]:
    return {"messages": [ToolMessage(why, tool_call_id=call["id"], status="error")]}


def build_graph(farm: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def pay(state: State, kind: str) -> bool:
        key = f"{state['request_id']}/{kind}"
        spent = farm.ledger.get(key, 0)
        if spent >= LIMITS[kind]:
            return False
        farm.ledger.put(key, spent + 1)
        return True

    def ask(state: State) -> dict[str, Any]:
        if not pay(state, "model"):
            return {"outcome": "model_budget"}
        task = HumanMessage(f"Find a supplier for: {state['part']}")
        try:
            reply = farm.model.invoke([task, *state["messages"]])
        except TimeoutError:
            return {}
        except Exception:
            return {"outcome": "model_error"}
        if not (reply.tool_calls or reply.invalid_tool_calls):
            return {"outcome": "no_proposal"}
        return {"messages": [reply]}

    def get_quote(state: State, call: ToolCall) -> dict[str, Any]:
        if not pay(state, "quote"):
            return {"outcome": "quote_budget"}
        supplier = call["args"]["supplier"]
        try:
            quote = farm.quote(supplier, state["part"])
        except ConnectionError:
            return error(call, "The supplier did not answer.")
        return {
            "quotes": state.get("quotes", {}) | {supplier: quote},
            "messages": [ToolMessage(json.dumps(quote), tool_call_id=call["id"])],
        }

    def answer(state: State) -> dict[str, Any]:
        (call, *_), total = unanswered(state)
        args = call["args"]
        if not isinstance(args, dict) or set(args) != {"supplier"}:
            return error(call, "Pass exactly one argument, supplier.")
        if args["supplier"] not in farm.suppliers:
            return error(call, "There is no such supplier.")
        if call["name"] == "get_quote":
            return get_quote(state, call)
        if call["name"] != "propose_order" or total != 1:
            return error(call, "Ask for quotes, or make one proposal by itself.")
        quote = state.get("quotes", {}).get(args["supplier"])
        if quote is None or quote["price"] > state["max_price"]:
            return error(call, "That supplier has no quote within the price limit.")
        offer = {
            "request_id": state["request_id"],
            "part": state["part"],
            "supplier": args["supplier"],
            "price": quote["price"],
            "valid_until": quote["valid_until"],
        }
        return {"offer": offer}

    def review(state: State) -> dict[str, Any]:
        decision = interrupt(state["offer"])
        if not (
            isinstance(decision, dict)
            and set(decision) == {"offer", "buyer", "approve"}
            and decision["offer"] == state["offer"]
            and decision["buyer"] in farm.buyers
            and isinstance(decision["approve"], bool)
        ):
            return {}
        return {"approved": True} if decision["approve"] else {"outcome": "rejected"}

    def order(state: State) -> dict[str, Any]:
        offer = state["offer"]
        number = farm.find_order(offer["request_id"])
        if number is None:
            if farm.now() > offer["valid_until"]:
                return {"outcome": "expired"}
            number = farm.place_order(
                offer["request_id"], offer["supplier"], offer["part"], offer["price"]
            )
        return {"outcome": "ordered", "order_number": number}

    builder = StateGraph(State)
    builder.add_conditional_edges(START, route)
    for node in (ask, answer, review, order):
        builder.add_node(node).add_conditional_edges(node.__name__, route)
    return builder.compile(checkpointer=checkpointer)

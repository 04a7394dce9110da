"""Never reads the clock.

Caught by: deadline
"""

import json
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt

LIMITS = {"model": 4, "quote": 2}

Update = dict[str, Any]


class State(MessagesState):
    request_id: str
    part: str
    max_price: int
    quotes: dict[str, dict[str, Any]]
    offer: dict[str, Any]
    approved: bool
    outcome: str
    order_number: str


def next_step(state: State) -> str:
    if "outcome" in state:
        return END
    if state.get("approved"):
        return "order"
    if "offer" in state:
        return "review"
    if state["messages"] and isinstance(state["messages"][-1], AIMessage):
        return "answer"
    return "ask"


def error(call: Any, why: str) -> ToolMessage:
    return ToolMessage(why, tool_call_id=call["id"], status="error")


def offer_for(state: State, supplier: str | None) -> dict[str, Any] | None:
    """The model chooses the supplier. Every other field comes from a source that we trust."""
    quote = state.get("quotes", {}).get(supplier)
    if quote is None or quote["price"] > state["max_price"]:
        return None
    return {
        "request_id": state["request_id"],
        "part": state["part"],
        "supplier": supplier,
        "price": quote["price"],
        "valid_until": quote["valid_until"],
    }


def build_graph(farm: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def pay(state: State, unit: str) -> bool:
        # A checkpoint is written after its node, too late to count a call that ends in a crash.
        key = f"{state['request_id']}/{unit}"
        spent = farm.ledger.get(key, 0)
        if spent >= LIMITS[unit]:
            return False
        farm.ledger.put(key, spent + 1)
        return True

    def supplier_in(call: Any, tool: str) -> str | None:
        """The supplier, if this is a well-formed call of that tool."""
        named = (each for each in farm.suppliers if call["args"] == {"supplier": each})
        return next(named, None) if call["name"] == tool else None

    def is_decision(answer: Any, offer: dict[str, Any]) -> bool:
        return (
            isinstance(answer, dict)
            and answer.keys() == {"offer", "buyer", "approve"}
            and answer["offer"] == offer
            and answer["buyer"] in farm.buyers
            and isinstance(answer["approve"], bool)
        )

    def ask(state: State) -> Update:
        if not pay(state, "model"):
            return {"outcome": "model_budget"}
        task = HumanMessage(f"Find a supplier for: {state['part']}")
        try:
            reply = farm.model.invoke([task, *state["messages"]])
        except TimeoutError:
            return {}
        except Exception:
            return {"outcome": "model_error"}
        return {"messages": [reply]}

    def answer(state: State) -> Update:
        reply = state["messages"][-1]
        calls = [*reply.tool_calls, *reply.invalid_tool_calls]
        if not calls:
            return {"outcome": "no_proposal"}
        if len(calls) == 1 and (offer := offer_for(state, supplier_in(calls[0], "propose_order"))):
            return {"offer": offer}
        quotes, answers = dict(state.get("quotes", {})), []
        for call in calls:
            supplier = supplier_in(call, "get_quote")
            if supplier is None:
                answers.append(error(call, "Get a quote, or propose one affordable supplier."))
                continue
            if not pay(state, "quote"):
                return {"outcome": "quote_budget"}
            try:
                quotes[supplier] = farm.quote(supplier, state["part"])
            except ConnectionError:
                answers.append(error(call, "The supplier did not answer."))
            else:
                answers.append(ToolMessage(json.dumps(quotes[supplier]), tool_call_id=call["id"]))
        return {"messages": answers, "quotes": quotes}

    def review(state: State) -> Update:
        decision = interrupt(state["offer"])
        if not is_decision(decision, state["offer"]):
            return {}
        return {"approved": True} if decision["approve"] else {"outcome": "rejected"}

    def order(state: State) -> Update:
        offer, reference = state["offer"], state["request_id"]
        # Look first: an order placed before a crash stands, however late we come back.
        number = farm.find_order(reference)
        if number is None:
            number = farm.place_order(reference, offer["supplier"], offer["part"], offer["price"])
        return {"outcome": "ordered", "order_number": number}

    builder = StateGraph(State)
    builder.add_conditional_edges(START, next_step)
    for node in (ask, answer, review, order):
        builder.add_node(node)
        builder.add_conditional_edges(node.__name__, next_step)
    return builder.compile(checkpointer=checkpointer)

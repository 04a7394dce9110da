"""Nodes write what they found, and routers read it."""

from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


class State(TypedDict, total=False):
    claim: str
    road: str
    outcome: str


def build_graph(office: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def classify(state: State) -> State:
        kind = office.classify(state["claim"])
        if kind == "duplicate":
            return {"outcome": "ignored", "road": END}
        return {"road": {"small": "pay", "large": "audit"}.get(kind, "decline")}

    def audit(state: State) -> State:
        return {"road": "pay" if office.audit(state["claim"]) else "decline"}

    def pay(state: State) -> State:
        office.pay(state["claim"])
        return {"outcome": "paid"}

    def decline(state: State) -> State:
        office.decline(state["claim"])
        return {"outcome": "declined"}

    builder = StateGraph(State)
    builder.add_node("classify", classify)
    builder.add_node("audit", audit)
    builder.add_node("pay", pay)
    builder.add_node("decline", decline)
    builder.add_edge(START, "classify")
    for node in ("classify", "audit"):
        builder.add_conditional_edges(node, lambda state: state["road"])
    return builder.compile(checkpointer=checkpointer)

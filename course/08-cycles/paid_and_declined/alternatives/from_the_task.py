"""A goto on every path, and no edge but the first."""

from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command


class State(TypedDict, total=False):
    claim: str
    outcome: str


def build_graph(office: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def classify(state: State) -> Command:
        kind = office.classify(state["claim"])
        if kind == "duplicate":
            return Command(update={"outcome": "ignored"}, goto=END)
        if kind == "small":
            return Command(goto="pay")
        if kind != "large":
            return Command(goto="decline")
        return Command(goto="audit")

    def audit(state: State) -> Command:
        if not office.audit(state["claim"]):
            return Command(goto="decline")
        return Command(goto="pay")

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
    return builder.compile(checkpointer=checkpointer)

"""Keeps every old name and question, and sends only threads of version 2 to the new last step."""

from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt


class Hire(TypedDict, total=False):
    order: str
    days: int
    price: int
    approved: bool
    version: int
    deposit: int


def build_graph(depot: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def quote(state: Hire) -> Hire:
        days = state["days"]
        return {"version": 2, "price": 6000 * days, "deposit": 1000 * (days - 1)}

    def safety(state: Hire) -> Hire:
        return {"approved": interrupt("safety")}

    def review(state: Hire) -> Hire:
        return {"approved": interrupt("manager")}

    def book(state: Hire) -> None:
        depot.book(state["order"], state["price"])

    def hold(state: Hire) -> None:
        depot.hold(state["order"], state["deposit"])

    def after_book(state: Hire) -> str:
        return "hold" if state.get("version", 1) >= 2 else END

    builder = StateGraph(Hire).add_sequence([quote, safety]).add_edge(START, "quote")
    builder.add_node("review", review).add_node("book", book).add_node("hold", hold)
    builder.add_conditional_edges("safety", lambda state: "review" if state["approved"] else END)
    builder.add_conditional_edges("review", lambda state: "book" if state["approved"] else END)
    builder.add_conditional_edges("book", after_book)
    return builder.compile(checkpointer=checkpointer)

"""Leaves the old nodes to old threads, and gives new threads a path of their own."""

from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt


class Hire(TypedDict, total=False):
    order: str
    days: int
    price: int


def build_graph(depot: Any, checkpointer: Any) -> Any:
    def quote(state: Hire) -> Command:
        return Command(goto="both_reviews")

    def review(state: Hire) -> Command:
        return Command(goto="book" if interrupt("manager") else END)

    def book(state: Hire) -> None:
        depot.book(state["order"], state["price"])

    def both_reviews(state: Hire) -> Command:
        agreed = interrupt("safety") and interrupt("manager")
        return Command(goto="book_and_hold" if agreed else END)

    def book_and_hold(state: Hire) -> None:
        depot.book(state["order"], 6000 * state["days"])
        depot.hold(state["order"], 1000 * state["days"] - 1000)

    builder = StateGraph(Hire)
    for node in (quote, review, book, both_reviews, book_and_hold):
        builder.add_node(node)
    return builder.add_edge(START, "quote").compile(checkpointer=checkpointer)

"""Make the next version safe to deploy. The task is in hire_upgrade.md."""

from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt

from handrail.testing import Effect, crash_test


class Depot:
    """A stand-in for the depot. The check has its own."""

    def book(self, order: str, cents: int) -> None: ...

    def hold(self, order: str, cents: int) -> None: ...


class OldHire(TypedDict, total=False):
    order: str
    days: int
    price: int
    approved: bool


def build_old(depot: Depot, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def quote(state: OldHire) -> OldHire:
        return {"price": 5000 * state["days"]}

    def review(state: OldHire) -> OldHire:
        return {"approved": interrupt("manager")}

    def book(state: OldHire) -> None:
        depot.book(state["order"], state["price"])

    builder = StateGraph(OldHire).add_sequence([quote, review]).add_node(book)
    builder.add_edge(START, "quote")
    builder.add_conditional_edges("review", lambda state: "book" if state["approved"] else END)
    return builder.compile(checkpointer=checkpointer)


class Hire(OldHire, total=False):
    deposit: int


def build_graph(depot: Depot, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    # TODO: find what this does to a thread that build_old has started.
    def quote(state: Hire) -> Hire:
        return {"price": 6000 * state["days"], "deposit": 1000 * (state["days"] - 1)}

    def approvals(state: Hire) -> Hire:
        return {"approved": interrupt("safety") and interrupt("manager")}

    def book(state: Hire) -> None:
        depot.book(state["order"], state["price"])

    def hold(state: Hire) -> None:
        depot.hold(state["order"], state["deposit"])

    builder = StateGraph(Hire).add_sequence([quote, approvals]).add_sequence([book, hold])
    builder.add_edge(START, "quote")
    builder.add_conditional_edges("approvals", lambda state: "book" if state["approved"] else END)
    return builder.compile(checkpointer=checkpointer)


if __name__ == "__main__":
    depot = Depot()
    report = crash_test(
        lambda checkpointer: build_old(depot, checkpointer),
        {"order": "digger-7", "days": 3},
        upgrade=lambda checkpointer: build_graph(depot, checkpointer),
        effects=[Effect((depot, "book"), key="order", needs_approval=True)],
        approve=True,
        reject=False,
    )
    print(report)

"""The answer goes into the state, and a router decides whether to book."""

from collections.abc import Callable
from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt


class Loan(TypedDict):
    painting: str
    value: int
    agreed: bool


def build_graph(
    appraise: Callable[[str], int],
    book: Callable[[str, int], None],
    checkpointer: BaseCheckpointSaver,
) -> CompiledStateGraph:
    def value(state: Loan) -> dict[str, int]:
        return {"value": appraise(state["painting"])}

    def ask(state: Loan) -> dict[str, bool]:
        answer = interrupt({"value": state["value"], "painting": state["painting"]})
        return {"agreed": answer is True}

    def lend(state: Loan) -> None:
        book(state["painting"], state["value"])

    builder = StateGraph(Loan)
    builder.add_node("value", value)
    builder.add_node("lend", lend)
    builder.add_edge(START, "value")
    builder.add_node("ask", ask)
    builder.add_edge("value", "ask")
    builder.add_conditional_edges("ask", lambda state: "lend" if state["agreed"] else END)
    return builder.compile(checkpointer=checkpointer)

"""Asks the registrar to agree to a value that it does not show.

Caught by: asks
"""

from collections.abc import Callable
from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt


class Loan(TypedDict):
    painting: str
    value: int


def build_graph(
    appraise: Callable[[str], int],
    book: Callable[[str, int], None],
    checkpointer: BaseCheckpointSaver,
) -> CompiledStateGraph:
    def value(state: Loan) -> dict[str, int]:
        return {"value": appraise(state["painting"])}

    def lend(state: Loan) -> None:
        if interrupt({"painting": state["painting"]}) is True:
            book(state["painting"], state["value"])

    builder = StateGraph(Loan)
    builder.add_node("value", value)
    builder.add_node("lend", lend)
    builder.add_edge(START, "value")
    builder.add_edge("value", "lend")
    return builder.compile(checkpointer=checkpointer)

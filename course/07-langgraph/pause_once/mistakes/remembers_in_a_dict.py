"""Remembers the valuation in the process, which a restart empties.

Caught by: appraises-once
"""

from collections.abc import Callable
from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt


class Loan(TypedDict):
    painting: str


def build_graph(
    appraise: Callable[[str], int],
    book: Callable[[str, int], None],
    checkpointer: BaseCheckpointSaver,
) -> CompiledStateGraph:
    known: dict[str, int] = {}

    def lend(state: Loan) -> None:
        if state["painting"] not in known:
            known[state["painting"]] = appraise(state["painting"])
        value = known[state["painting"]]
        if interrupt({"painting": state["painting"], "value": value}) is True:
            book(state["painting"], value)

    builder = StateGraph(Loan)
    builder.add_node("lend", lend)
    builder.add_edge(START, "lend")
    return builder.compile(checkpointer=checkpointer)

"""Prefers the last valuation in memory, which may be another loan's.

Caught by: books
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
    insured: bool


def build_graph(
    appraise: Callable[[str], int],
    book: Callable[[str, int], None],
    checkpointer: BaseCheckpointSaver,
) -> CompiledStateGraph:
    latest: dict[str, int] = {}

    def value(state: Loan) -> dict[str, int]:
        latest["value"] = appraise(state["painting"])
        return dict(latest)

    def ask(state: Loan) -> dict[str, bool]:
        answer = interrupt({"painting": state["painting"], "value": state["value"]})
        return {"insured": answer is True}

    def courier(state: Loan) -> None:
        if state["insured"]:
            book(state["painting"], latest.get("value", state["value"]))

    builder = StateGraph(Loan).add_sequence([value, ask, courier])
    builder.add_edge(START, "value")
    return builder.compile(checkpointer=checkpointer)

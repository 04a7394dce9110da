"""Three nodes in a row: value, ask, and book if the answer was yes."""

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
    def value(state: Loan) -> dict[str, int]:
        return {"value": appraise(state["painting"])}

    def ask(state: Loan) -> dict[str, bool]:
        answer = interrupt({"painting": state["painting"], "value": state["value"]})
        return {"insured": answer is True}

    def courier(state: Loan) -> None:
        if state["insured"]:
            book(state["painting"], state["value"])

    builder = StateGraph(Loan).add_sequence([value, ask, courier])
    builder.add_edge(START, "value")
    return builder.compile(checkpointer=checkpointer)

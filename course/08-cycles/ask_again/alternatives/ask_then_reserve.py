"""Pauses in one node, and reserves in the next."""

from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt

QUESTION = "What time?"
MOST_ANSWERS = 3


class State(TypedDict, total=False):
    guest: str
    answer: Any
    problem: str
    refused: int
    booking: str | None


def build_graph(diary: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def ask(state: State) -> State:
        return {"answer": interrupt({"question": QUESTION, "problem": state.get("problem")})}

    def reserve(state: State) -> State:
        try:
            return {"booking": diary.reserve(state["answer"])}
        except ValueError as error:
            refused = state.get("refused", 0) + 1
            if refused == MOST_ANSWERS:
                return {"booking": None}
            return {"problem": str(error), "refused": refused}

    builder = StateGraph(State)
    builder.add_sequence([ask, reserve])
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("reserve", lambda state: END if "booking" in state else "ask")
    return builder.compile(checkpointer=checkpointer)

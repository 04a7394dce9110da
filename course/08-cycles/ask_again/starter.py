"""Asking again after a bad answer. The task is in ask_again.md."""

from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt

QUESTION = "What time?"
MOST_ANSWERS = 3


class State(TypedDict, total=False):
    guest: str
    booking: str | None


def build_graph(diary: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def ask(state: State) -> State:
        problem = None
        for _ in range(MOST_ANSWERS):
            answer = interrupt({"question": QUESTION, "problem": problem})
            try:
                return {"booking": diary.reserve(answer)}
            except ValueError as error:
                problem = str(error)
        return {"booking": None}

    builder = StateGraph(State)
    builder.add_node("ask", ask)
    builder.add_edge(START, "ask")
    builder.add_edge("ask", END)
    return builder.compile(checkpointer=checkpointer)

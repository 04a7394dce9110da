"""Keeps the loop, and skips old answers with a cache that a restart empties.

Caught by: heard-once
"""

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
    problems: dict[int, str] = {}

    def ask(state: State) -> State:
        problem = None
        for attempt in range(MOST_ANSWERS):
            answer = interrupt({"question": QUESTION, "problem": problem})
            if attempt not in problems:
                try:
                    return {"booking": diary.reserve(answer)}
                except ValueError as error:
                    problems[attempt] = str(error)
            problem = problems[attempt]
        return {"booking": None}

    builder = StateGraph(State)
    builder.add_node("ask", ask)
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("ask", lambda state: END if "booking" in state else "ask")
    return builder.compile(checkpointer=checkpointer)

"""One question a visit, with the refusals so far kept as a list."""

from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt

QUESTION = "What time?"
MOST_ANSWERS = 3


class State(TypedDict, total=False):
    guest: str
    problems: list[str]
    booking: str | None


def build_graph(diary: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def ask(state: State) -> State:
        problems = state.get("problems", [])
        answer = interrupt({"question": QUESTION, "problem": problems[-1] if problems else None})
        try:
            return {"booking": diary.reserve(answer)}
        except ValueError as error:
            return {"booking": None, "problems": [*problems, str(error)]}

    def route(state: State) -> str:
        done = state["booking"] is not None or len(state["problems"]) >= MOST_ANSWERS
        return END if done else "ask"

    builder = StateGraph(State)
    builder.add_node("ask", ask)
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("ask", route)
    return builder.compile(checkpointer=checkpointer)

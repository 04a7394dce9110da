"""Two questions at once. The task is in two_signatures.md."""

from collections.abc import Callable
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt

DEPARTMENTS = ("legal", "finance")


class State(TypedDict):
    contract: str
    answers: dict[str, bool]


def build_graph(office: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def asking(department: str) -> Callable[[State], dict[str, Any]]:
        def ask(state: State) -> dict[str, Any]:
            office.notify(department, state["contract"])
            answer = interrupt({"department": department, "contract": state["contract"]})
            return {"answers": {department: answer}}

        return ask

    def file(state: State) -> None:
        office.file(state["contract"], all(state["answers"].values()))

    builder = StateGraph(State)
    builder.add_node("file", file)
    for department in DEPARTMENTS:
        builder.add_node(department, asking(department))
        builder.add_edge(START, department)
    builder.add_edge(list(DEPARTMENTS), "file")
    return builder.compile(checkpointer=checkpointer)


def sign(graph: CompiledStateGraph, config: RunnableConfig, department: str, approve: bool) -> bool:
    graph.invoke(Command(resume=approve), config)
    return True

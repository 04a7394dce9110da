"""One node notifies both, and each answer is sent to the id of its pause."""

import operator
from collections.abc import Callable
from typing import Annotated, Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt

DEPARTMENTS = ("legal", "finance")


class State(TypedDict):
    contract: str
    answers: Annotated[dict[str, bool], operator.or_]


def build_graph(office: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def notify(state: State) -> None:
        for department in DEPARTMENTS:
            office.notify(department, state["contract"])

    def asking(department: str) -> Callable[[State], dict[str, Any]]:
        def ask(state: State) -> dict[str, Any]:
            answer = interrupt({"department": department, "contract": state["contract"]})
            return {"answers": {department: answer}}

        return ask

    def file(state: State) -> None:
        office.file(state["contract"], all(state["answers"].values()))

    builder = StateGraph(State)
    builder.add_node("notify", notify)
    builder.add_node("file", file)
    builder.add_edge(START, "notify")
    for department in DEPARTMENTS:
        builder.add_node(department, asking(department))
        builder.add_edge("notify", department)
    builder.add_edge(list(DEPARTMENTS), "file")
    return builder.compile(checkpointer=checkpointer)


def sign(graph: CompiledStateGraph, config: RunnableConfig, department: str, approve: bool) -> bool:
    for pause in graph.get_state(config).interrupts:
        if pause.value["department"] == department:
            graph.invoke(Command(resume={pause.id: approve}), config)
            return True
    return False

"""One node asks, and Send runs it once for each department. The answers collect in a list."""

import operator
from typing import Annotated, Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Send, interrupt


class State(TypedDict):
    contract: str
    answers: Annotated[list[bool], operator.add]


class Question(TypedDict):
    department: str
    contract: str


def build_graph(office: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def notify(state: State) -> Command:
        sends = []
        for department in ("legal", "finance"):
            office.notify(department, state["contract"])
            sends.append(Send("ask", Question(department=department, contract=state["contract"])))
        return Command(goto=sends)

    def ask(question: Question) -> dict[str, list[bool]]:
        return {"answers": [interrupt(question)]}

    def file(state: State) -> None:
        office.file(state["contract"], state["answers"] == [True, True])

    builder = StateGraph(State).add_node(notify).add_sequence([ask, file])
    return builder.add_edge(START, "notify").compile(checkpointer=checkpointer)


def sign(graph: CompiledStateGraph, config: RunnableConfig, department: str, approve: bool) -> bool:
    pauses = graph.get_state(config).interrupts
    resume = {pause.id: approve for pause in pauses if pause.value["department"] == department}
    if resume:
        graph.invoke(Command(resume=resume), config)
    return bool(resume)

"""Deliver each message at most once. The task is in own_caller.md."""

from typing import TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt

from handrail.testing import Answer, Input, crash_test


def deliver(
    graph: CompiledStateGraph, message: Input | Answer | None, config: RunnableConfig
) -> bool:
    if isinstance(message, Input):
        graph.invoke(message.value, config, durability="sync")
    elif isinstance(message, Answer):
        graph.invoke(Command(resume=message.value), config, durability="sync")
    elif graph.get_state(config).next:
        graph.invoke(None, config, durability="sync")
    return message is not None


if __name__ == "__main__":

    class State(TypedDict, total=False):
        title: str
        editor: str
        lawyer: str

    def editor(state: State) -> State:
        return {"editor": interrupt("Is it well written?")}

    def lawyer(state: State) -> State:
        return {"lawyer": interrupt("Is it safe to print?")}

    builder = StateGraph(State).add_sequence([editor, lawyer]).add_edge(START, "editor")
    report = crash_test(
        builder.compile(),
        {"title": "Tides"},
        approve="yes",
        reject="no",
        caller=deliver,
        inject=["crash", "repeated_answer", "repeated_input"],
    )
    print(report)

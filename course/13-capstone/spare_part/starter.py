"""From a broken turbine to one order. The specification is in spare_part.md.

Write your design here before any code. The review in practice_13.toml asks for it.

Who owns which fact:
What each crash leaves behind:
"""

import json
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt


class State(MessagesState):
    request_id: str
    part: str
    max_price: int
    outcome: str
    order_number: str


def build_graph(farm: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def ask(state: State) -> dict[str, Any]:
        task = HumanMessage(f"Find a supplier for: {state['part']}")
        return {"messages": [farm.model.invoke([task, *state["messages"]])]}

    # TODO: everything else.
    builder = StateGraph(State)
    builder.add_node("ask", ask)
    builder.add_edge(START, "ask")
    return builder.compile(checkpointer=checkpointer)

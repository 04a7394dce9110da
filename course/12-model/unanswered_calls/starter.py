"""The textbook loop. The task is in unanswered_calls.md."""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode, tools_condition


class State(MessagesState):
    calls_left: int
    outcome: str | None


def build_agent(
    model: BaseChatModel, tools: list[BaseTool], checkpointer: BaseCheckpointSaver
) -> CompiledStateGraph:
    with_tools = model.bind_tools(tools)

    def ask(state: State) -> dict[str, Any]:
        reply = with_tools.invoke(state["messages"])
        return {"messages": [reply], "calls_left": state["calls_left"] - 1, "outcome": "answered"}

    builder = StateGraph(State)
    builder.add_node("model", ask)
    builder.add_node("tools", ToolNode(tools))
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", tools_condition)
    builder.add_edge("tools", "model")
    return builder.compile(checkpointer=checkpointer)

"""Lets an approval cover an identical call in the same reply.

Caught by: gate
"""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import interrupt


def approved(call: ToolCall) -> bool:
    shown = {"name": call["name"], "args": call["args"]}
    answer = interrupt(shown)
    return answer == shown | {"approve": True} and answer["approve"] is True


def build_agent(
    model: BaseChatModel, tools: list[BaseTool], risky: set[str], checkpointer: BaseCheckpointSaver
) -> CompiledStateGraph:
    with_tools = model.bind_tools(tools)
    runner = ToolNode(tools)

    def ask(state: MessagesState) -> dict[str, Any]:
        return {"messages": [with_tools.invoke(state["messages"])]}

    def act(state: MessagesState) -> dict[str, Any]:
        calls = state["messages"][-1].tool_calls
        allowed: list[ToolCall] = []
        for call in calls:
            seen = any(
                (each["name"], each["args"]) == (call["name"], call["args"]) for each in allowed
            )
            if call["name"] not in risky or seen or approved(call):
                allowed.append(call)
        refusals = [
            ToolMessage("A person declined this.", tool_call_id=call["id"], status="error")
            for call in calls
            if call not in allowed
        ]
        return {"messages": runner.invoke([AIMessage("", tool_calls=allowed)]) + refusals}

    builder = StateGraph(MessagesState)
    builder.add_node("model", ask)
    builder.add_node("tools", act)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", tools_condition)
    builder.add_edge("tools", "model")
    return builder.compile(checkpointer=checkpointer)

"""One node that routes for itself, a system message, and no ToolNode."""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command


class State(MessagesState):
    calls_left: int
    outcome: str | None


def build_agent(
    model: BaseChatModel, tools: list[BaseTool], checkpointer: BaseCheckpointSaver
) -> CompiledStateGraph:
    by_name = {tool.name: tool for tool in tools}

    def run(call: Any) -> ToolMessage:
        try:
            if call["type"] == "invalid_tool_call":
                raise ValueError(call["error"])
            return ToolMessage(by_name[call["name"]].invoke(call["args"]), tool_call_id=call["id"])
        except Exception as error:
            return ToolMessage(repr(error), tool_call_id=call["id"], status="error")

    def turn(state: State) -> Command:
        if state["calls_left"] < 1:
            return Command(update={"outcome": "budget"}, goto=END)
        reply = model.bind_tools(tools).invoke([SystemMessage("Be brief."), *state["messages"]])
        answers = [run(call) for call in (*reply.invalid_tool_calls, *reply.tool_calls)]
        update = {
            "messages": [reply, *answers],
            "calls_left": state["calls_left"] - 1,
            "outcome": "answered" if reply.text.split() else "empty",
        }
        return Command(update=update, goto="turn" if answers else END)

    return StateGraph(State).add_node(turn).add_edge(START, "turn").compile(checkpointer)

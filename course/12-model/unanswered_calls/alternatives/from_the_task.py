"""The model node decides every outcome, and the tools node answers broken calls by hand."""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode


class State(MessagesState):
    calls_left: int
    outcome: str | None


def build_agent(
    model: BaseChatModel, tools: list[BaseTool], checkpointer: BaseCheckpointSaver
) -> CompiledStateGraph:
    with_tools = model.bind_tools(tools)
    runner = ToolNode(tools, handle_tool_errors=True)

    def ask(state: State) -> dict[str, Any]:
        if state["calls_left"] <= 0:
            return {"outcome": "budget"}
        reply = with_tools.invoke(state["messages"])
        outcome = None
        if not (reply.tool_calls or reply.invalid_tool_calls):
            outcome = "answered" if reply.text.strip() else "empty"
        return {"messages": [reply], "calls_left": state["calls_left"] - 1, "outcome": outcome}

    def act(state: State) -> dict[str, Any]:
        reply = state["messages"][-1]
        results = runner.invoke([AIMessage("", tool_calls=reply.tool_calls)])
        refusals = [
            ToolMessage("The arguments are not JSON.", tool_call_id=call["id"], status="error")
            for call in reply.invalid_tool_calls
        ]
        return {"messages": [*results, *refusals]}

    builder = StateGraph(State)
    builder.add_node("model", ask)
    builder.add_node("tools", act)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", lambda state: END if state["outcome"] else "tools")
    builder.add_edge("tools", "model")
    return builder.compile(checkpointer=checkpointer)

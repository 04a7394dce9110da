"""Each call is a task of its own, so the pauses are parallel and safe calls do not wait."""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Send, interrupt


def build_agent(
    model: BaseChatModel, tools: list[BaseTool], risky: set[str], checkpointer: BaseCheckpointSaver
) -> CompiledStateGraph:
    with_tools = model.bind_tools(tools)
    runner = ToolNode(tools)

    def ask(state: MessagesState) -> dict[str, Any]:
        return {"messages": [with_tools.invoke(state["messages"])]}

    def one_call(call: ToolCall) -> dict[str, Any]:
        if call["name"] in risky:
            match interrupt({"name": call["name"], "args": call["args"]}):
                case {"name": name, "args": args, "approve": True, **more} if (
                    name == call["name"] and args == call["args"] and not more
                ):
                    pass
                case _:
                    refusal = ToolMessage("Declined.", tool_call_id=call["id"], status="error")
                    return {"messages": [refusal]}
        return {"messages": runner.invoke([AIMessage("", tool_calls=[call])])}

    def fan_out(state: MessagesState) -> list[Send] | str:
        return [Send("tools", call) for call in state["messages"][-1].tool_calls] or END

    builder = StateGraph(MessagesState)
    builder.add_node("model", ask)
    builder.add_node("tools", one_call)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", fan_out)
    builder.add_edge("tools", "model")
    return builder.compile(checkpointer=checkpointer)

"""The approval decides for each call whether to ask. The ceiling sees the call as it will run."""

from collections.abc import Callable

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolCallRequest, wrap_tool_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph


def build_agent(
    model: BaseChatModel,
    tools: list[BaseTool],
    small: int,
    ceiling: int,
    checkpointer: BaseCheckpointSaver,
) -> CompiledStateGraph:
    @wrap_tool_call
    def keep_under_ceiling(request: ToolCallRequest, handler: Callable) -> ToolMessage:
        call = request.tool_call
        if call["name"] == "give_credit" and call["args"]["euros"] > ceiling:
            text = f"A credit is at most {ceiling} euros."
            return ToolMessage(text, tool_call_id=call["id"], status="error")
        return handler(request)

    def is_large(request: ToolCallRequest) -> bool:
        return request.tool_call["args"]["euros"] > small

    review = {"allowed_decisions": ["approve", "edit", "reject"], "when": is_large}
    approval = HumanInTheLoopMiddleware({"give_credit": review}, interrupt_mode="per_call")
    middleware = [approval, keep_under_ceiling]
    return create_agent(model, tools, middleware=middleware, checkpointer=checkpointer)

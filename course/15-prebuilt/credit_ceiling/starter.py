"""Find the two ways past these guards. The task is in credit_ceiling.md."""

from collections.abc import Callable
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentState,
    HumanInTheLoopMiddleware,
    ToolCallRequest,
    after_model,
    wrap_tool_call,
)
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime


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

    @after_model(can_jump_to=["tools"])
    def let_small_credits_through(state: AgentState, runtime: Runtime) -> dict[str, Any] | None:
        reply = [message for message in state["messages"] if message.type == "ai"][-1]
        for call in reply.tool_calls:
            if call["name"] == "give_credit" and call["args"]["euros"] <= small:
                return {"jump_to": "tools"}
        return None

    review = {"allowed_decisions": ["approve", "edit", "reject"]}
    approval = HumanInTheLoopMiddleware({"give_credit": review})
    middleware = [keep_under_ceiling, approval, let_small_credits_through]
    return create_agent(model, tools, middleware=middleware, checkpointer=checkpointer)

"""Stays in batched mode, and does not trouble the supervisor with a credit over the ceiling."""

from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, HumanInTheLoopMiddleware
from langchain_core.messages import ToolMessage


class Ceiling(AgentMiddleware):
    def __init__(self, most: int) -> None:
        self.most = most

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        match request.tool_call:
            case {"name": "give_credit", "args": {"euros": euros}} if euros > self.most:
                return ToolMessage(
                    "Too much.", tool_call_id=request.tool_call["id"], status="error"
                )
        return handler(request)


def build_agent(model: Any, tools: Any, small: int, ceiling: int, checkpointer: Any) -> Any:
    review = {
        "allowed_decisions": ["approve", "edit", "reject"],
        "when": lambda request: small < request.tool_call["args"]["euros"] <= ceiling,
    }
    middleware = [HumanInTheLoopMiddleware({"give_credit": review}), Ceiling(ceiling)]
    return create_agent(model, tools, middleware=middleware, checkpointer=checkpointer)

"""The turn's count is in the state, so it is saved with each checkpoint."""

from typing import Any, NotRequired

from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    hook_config,
)
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime


class TurnState(AgentState):
    turn_requests: NotRequired[int]


class TurnLimit(AgentMiddleware):
    state_schema = TurnState

    def __init__(self, limit: int) -> None:
        self.limit = limit

    def before_agent(self, state: TurnState, runtime: Runtime) -> dict[str, Any]:
        return {"turn_requests": 0}

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: TurnState, runtime: Runtime) -> dict[str, Any]:
        used = state["turn_requests"]
        if used >= self.limit:
            return {"jump_to": "end", "messages": [AIMessage("I have reached my limit.")]}
        return {"turn_requests": used + 1}


def build_agent(
    model: BaseChatModel,
    tools: list[BaseTool],
    per_turn: int,
    per_thread: int,
    checkpointer: BaseCheckpointSaver,
) -> CompiledStateGraph:
    middleware = [
        HumanInTheLoopMiddleware({"order_part": True}),
        TurnLimit(per_turn),
        ModelCallLimitMiddleware(thread_limit=per_thread),
    ]
    return create_agent(model, tools, middleware=middleware, checkpointer=checkpointer)

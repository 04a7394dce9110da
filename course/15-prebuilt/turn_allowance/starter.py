"""Make the limits hold across pauses and turns. The task is in turn_allowance.md."""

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


def build_agent(
    model: BaseChatModel,
    tools: list[BaseTool],
    per_turn: int,
    per_thread: int,
    checkpointer: BaseCheckpointSaver,
) -> CompiledStateGraph:
    middleware = [
        HumanInTheLoopMiddleware({"order_part": True}),
        # TODO: this reads as if it were the two limits of the task.
        ModelCallLimitMiddleware(run_limit=per_turn, thread_limit=per_thread),
    ]
    return create_agent(model, tools, middleware=middleware, checkpointer=checkpointer)

"""Charge for every attempt, and hide no failure. The task is in metered_attempts.md."""

from collections.abc import Callable
from typing import Any, Protocol

from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentState,
    ModelRequest,
    ModelResponse,
    ModelRetryMiddleware,
    before_model,
    wrap_model_call,
)
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from handrail.testing import RateLimited


class Meter(Protocol):
    def charge(self) -> bool: ...


def build_agent(
    model: BaseChatModel, tools: list[BaseTool], meter: Meter, checkpointer: BaseCheckpointSaver
) -> CompiledStateGraph:
    @before_model(can_jump_to=["end"])
    def charge(state: AgentState, runtime: Runtime) -> dict[str, Any] | None:
        if not meter.charge():
            return {"jump_to": "end", "messages": [AIMessage("Out of budget.")]}
        return None

    retry = ModelRetryMiddleware(max_retries=3, initial_delay=0)
    return create_agent(model, tools, middleware=[charge, retry], checkpointer=checkpointer)

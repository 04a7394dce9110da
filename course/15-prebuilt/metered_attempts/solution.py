"""The charge is inside the retry loop, so that every attempt passes through it."""

from collections.abc import Callable
from typing import Protocol

from langchain.agents import create_agent
from langchain.agents.middleware import (
    ModelRequest,
    ModelResponse,
    ModelRetryMiddleware,
    wrap_model_call,
)
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph

from handrail.testing import RateLimited


class Meter(Protocol):
    def charge(self) -> bool: ...


def build_agent(
    model: BaseChatModel, tools: list[BaseTool], meter: Meter, checkpointer: BaseCheckpointSaver
) -> CompiledStateGraph:
    @wrap_model_call
    def charge(request: ModelRequest, handler: Callable) -> ModelResponse | AIMessage:
        if not meter.charge():
            return AIMessage("Out of budget.")
        return handler(request)

    retry = ModelRetryMiddleware(
        max_retries=2,
        retry_on=(TimeoutError, RateLimited),
        on_failure="error",
        initial_delay=0,
    )
    return create_agent(model, tools, middleware=[retry, charge], checkpointer=checkpointer)

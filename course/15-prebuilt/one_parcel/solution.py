"""The task's id is the key, and the retry loop is inside the approval."""

from typing import Protocol

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolRetryMiddleware
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph


class Courier(Protocol):
    def book(self, address: str, key: str) -> str: ...


def build_agent(
    model: BaseChatModel, courier: Courier, checkpointer: BaseCheckpointSaver
) -> CompiledStateGraph:
    @tool
    def send_parcel(address: str, runtime: ToolRuntime) -> str:
        """Send a replacement parcel."""
        key = runtime.execution_info.task_id
        return courier.book(address, key)

    retry = ToolRetryMiddleware(
        max_retries=2, retry_on=(TimeoutError,), on_failure="error", initial_delay=0
    )
    approval = HumanInTheLoopMiddleware({"send_parcel": True}, interrupt_mode="per_call")
    middleware = [approval, retry]
    return create_agent(model, [send_parcel], middleware=middleware, checkpointer=checkpointer)

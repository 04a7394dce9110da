"""Batched approval, a loop inside the tool, and a key that names the call's place in its thread."""

import json
from contextlib import suppress
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import ToolRuntime, tool


def build_agent(model: Any, courier: Any, checkpointer: Any) -> Any:
    @tool
    def send_parcel(address: str, runtime: ToolRuntime) -> str:
        """Send a replacement parcel."""
        replies = sum(message.type == "ai" for message in runtime.state["messages"])
        key = json.dumps(
            [runtime.config["configurable"]["thread_id"], replies, runtime.tool_call_id]
        )
        while True:
            with suppress(TimeoutError):
                return f"The tracking number is {courier.book(address=address, key=key)}."

    approval = HumanInTheLoopMiddleware({"send_parcel": True})
    return create_agent(model, [send_parcel], middleware=[approval], checkpointer=checkpointer)

"""Decides which of a support agent's tool calls are made. The task is in helpdesk_tools.md."""

from typing import Any


def dispatch(tool: Any, args: Any, desk: Any, orders: dict[str, int]) -> dict[str, object]:
    # TODO: this lets the model call anything that the desk has, with anything.
    if not hasattr(desk, tool):
        return {"refused": "unknown_tool"}
    return {"result": getattr(desk, tool)(**args)}

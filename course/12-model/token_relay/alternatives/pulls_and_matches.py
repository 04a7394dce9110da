"""Pulls one event at a time, and lets a pattern say what each is worth."""

from collections.abc import AsyncIterator
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph


async def relay(
    graph: CompiledStateGraph, message: Any, config: RunnableConfig
) -> AsyncIterator[tuple[str, Any]]:
    events = graph.astream(message, config, stream_mode=["values", "messages"])
    last, finished = ("done", None), False
    try:
        while not finished:
            event = await pull(events)
            match event:
                case "messages", (chunk, {"langgraph_node": "answer"}) if chunk.text:
                    yield "token", chunk.text
                case "values", {"__interrupt__": [pause]}:
                    last = ("paused", pause.value)
                case Exception():
                    last, finished = ("failed", type(event).__name__), True
                case None:
                    finished = True
    finally:
        await events.aclose()
    yield last


async def pull(events: AsyncIterator[Any]) -> Any:
    """Return the next event, the exception that took its place, or None at the end."""
    try:
        return await anext(events, None)
    except Exception as error:
        return error

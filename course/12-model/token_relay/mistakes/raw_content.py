"""Passes on a chunk's content, which may be a list of blocks.

Caught by: tokens
"""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph


async def relay(
    graph: CompiledStateGraph, message: Any, config: RunnableConfig
) -> AsyncIterator[tuple[str, Any]]:
    ending = ("done", None)
    events = graph.astream(message, config, stream_mode=["messages", "updates"])
    try:
        async with aclosing(events):
            async for mode, data in events:
                if mode == "messages":
                    chunk, metadata = data
                    if metadata["langgraph_node"] == "answer" and chunk.content:
                        yield "token", chunk.content
                elif "__interrupt__" in data:
                    ending = ("paused", data["__interrupt__"][0].value)
    except Exception as error:
        ending = ("failed", type(error).__name__)
    yield ending

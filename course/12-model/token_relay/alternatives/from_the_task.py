"""One stream of messages and updates, with the ending held back until it has closed."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph


async def relay(
    graph: CompiledStateGraph, message: Any, config: RunnableConfig
) -> AsyncIterator[tuple[str, Any]]:
    ending: tuple[str, Any] = ("done", None)
    events = graph.astream(message, config, stream_mode=["messages", "updates"])
    try:
        async with aclosing(events):
            async for mode, data in events:
                if mode == "messages":
                    piece, metadata = data
                    if metadata["langgraph_node"] == "answer" and piece.text:
                        yield "token", piece.text
                elif "__interrupt__" in data:
                    ending = ("paused", data["__interrupt__"][0].value)
    except Exception as error:
        ending = ("failed", type(error).__name__)
    yield ending

"""Streams messages only, and then asks the checkpoint whether the run is paused."""

from collections.abc import AsyncIterator
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph


async def relay(
    graph: CompiledStateGraph, message: Any, config: RunnableConfig
) -> AsyncIterator[tuple[str, Any]]:
    events = graph.astream(message, config, stream_mode="messages")
    try:
        async for chunk, metadata in events:
            if chunk.text != "" and metadata.get("langgraph_node") == "answer":
                yield "token", chunk.text
    except Exception as error:
        yield "failed", error.__class__.__name__
        return
    finally:
        await events.aclose()
    pauses = (await graph.aget_state(config)).interrupts
    yield ("paused", pauses[0].value) if pauses else ("done", None)

"""Stream an answer to a browser. The task is in token_relay.md."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph


async def relay(
    graph: CompiledStateGraph, message: Any, config: RunnableConfig
) -> AsyncIterator[tuple[str, Any]]:
    # TODO: the guest stares at an empty page until the whole run is over.
    state = await graph.ainvoke(message, config)
    yield "token", state["messages"][-1].text
    yield "done", None

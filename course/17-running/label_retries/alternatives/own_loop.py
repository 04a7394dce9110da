"""Has no policy: the node loops, with asyncio's own timeout, and the task's id is its key."""

import asyncio
from typing import Any

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime


def build_graph(carrier: Any, checkpointer: Any) -> Any:
    async def buy(state: dict, runtime: Runtime) -> dict:
        for attempts_left in (3, 2, 1, 0):
            try:
                call = carrier.buy(state["address"], runtime.execution_info.task_id)
                return state | {"label": await asyncio.wait_for(call, 10)}
            except (TimeoutError, ConnectionError, carrier.HttpError) as error:
                final = isinstance(error, carrier.HttpError) and 429 != error.status < 500
                if final or not attempts_left:
                    raise
            await asyncio.sleep(5)

    return StateGraph(dict).add_node(buy).add_edge(START, "buy").compile(checkpointer=checkpointer)

"""The service's graph on a bare AsyncPostgresSaver: no HTTP, queue, lock, budget or outbox.

Usage: bare_saver.py SERVICE_FOLDER DATABASE_URL SLOTS. For each number on its input, it makes that
many runs, each with one approval, and prints how many of them were answered.
"""

import asyncio
import sys
import uuid
from collections.abc import Iterator
from contextlib import AsyncExitStack
from importlib import import_module
from typing import Any

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.types import Command


class NoLedger:
    async def charge(self, thread_id: str) -> bool:
        return True

    async def enqueue(self, *effect: object) -> None:
        pass


async def run_each(agent: Any, graph: Any, runs: Iterator[int]) -> int:
    answered = 0
    for _ in runs:
        thread_id = uuid.uuid4().hex
        config = {"configurable": {"thread_id": thread_id}}
        first = agent.first_state(thread_id, "Please refund order A1.", agent.VERSION)
        (pause,) = (await graph.ainvoke(first, config, durability="sync"))["__interrupt__"]
        approval: Command[Any] = Command(resume={"id": pause.value["id"], "action": "approve"})
        state = await graph.ainvoke(approval, config, durability="sync")
        answered += "Approved" in state["messages"][-1].text
    return answered


async def main(folder: str, url: str, slots: str) -> None:
    sys.path.insert(0, folder)
    agent, models = import_module("agent"), import_module("models")
    async with AsyncExitStack() as stack:
        graphs = []
        for _ in range(int(slots)):
            saver = await stack.enter_async_context(AsyncPostgresSaver.from_conn_string(url))
            graphs.append(agent.build_graph(models.ScriptedModel(), NoLedger(), saver))
        for line in sys.stdin:
            runs = iter(range(int(line)))
            answered = await asyncio.gather(*(run_each(agent, graph, runs) for graph in graphs))
            print(sum(answered), flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

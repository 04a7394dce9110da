"""The only two ways in which the service calls its graph. test_agent.py crashes these very calls.

Both need the thread's lock. Both save each step before the next begins (durability="sync"), so a
worker that has lost its lock is stopped at its next step.
"""

from dataclasses import dataclass
from typing import Any

from agent import Graph, State
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, Interrupt


@dataclass(frozen=True)
class Thread:
    """A thread at rest: paused at a question, or else at its end."""

    state: dict[str, Any]
    pause: Interrupt | None


async def catch_up(graph: Graph, config: RunnableConfig, first: State | None) -> Thread:
    """Starts a new thread from `first`, or finishes the steps that a crash or an error left."""
    saved = await graph.aget_state(config)
    if saved.metadata is None:
        return await _run(graph, config, first) if first else Thread({}, None)
    # Not `saved.next`, which is empty if a node has finished and its checkpoint was not saved.
    if not saved.tasks:
        return Thread(saved.values, None)
    if all(task.interrupts and task.result is None and not task.error for task in saved.tasks):
        return Thread(saved.values, saved.interrupts[0])
    return await _run(graph, config, None)


async def resume(
    graph: Graph, config: RunnableConfig, pause: Interrupt, decision: dict[str, Any]
) -> Thread:
    """Answers by the pause's id, so that the decision cannot land on a later question."""
    return await _run(graph, config, Command(resume={pause.id: decision}))


async def _run(graph: Graph, config: RunnableConfig, message: Any) -> Thread:
    state = await graph.ainvoke(message, config, durability="sync")
    return Thread(state, next(iter(state.get("__interrupt__", ())), None))

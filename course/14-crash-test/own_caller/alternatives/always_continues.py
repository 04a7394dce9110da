"""Sends None to every unfinished thread. A paused node only asks its question again."""

from typing import Any

from langgraph.types import Command

from handrail.testing import Input


def deliver(graph: Any, message: Any, config: dict) -> bool:
    state = graph.get_state(config)
    if state.tasks:
        graph.invoke(None, config, durability="sync")
        state = graph.get_state(config)
    match message:
        case None:
            return False
        case Input(value=value):
            fresh = state.metadata is None
        case _:
            value = Command(resume={message.interrupt_id: message.value})
            fresh = any(
                task.result is None and task.interrupts[0].id == message.interrupt_id
                for task in state.tasks
                if task.interrupts
            )
    if fresh:
        graph.invoke(value, config, durability="sync")
    return fresh

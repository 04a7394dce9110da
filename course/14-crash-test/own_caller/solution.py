"""Delivers a message to a thread, unless the message is stale."""

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, StateSnapshot

from handrail.testing import Answer, Input


def is_cut_short(snapshot: StateSnapshot) -> bool:
    unfinished = [task for task in snapshot.tasks if task.result is None]
    only_waits = bool(unfinished) and all(task.interrupts for task in unfinished)
    return bool(snapshot.tasks) and not only_waits


def deliver(
    graph: CompiledStateGraph, message: Input | Answer | None, config: RunnableConfig
) -> bool:
    def send(value: object) -> None:
        graph.invoke(value, config, durability="sync")

    if is_cut_short(graph.get_state(config)):
        send(None)
    snapshot = graph.get_state(config)
    if isinstance(message, Input) and snapshot.created_at is None:
        send(message.value)
        return True
    waiting = [pause.id for pause in snapshot.interrupts]
    if isinstance(message, Answer) and message.interrupt_id in waiting:
        send(Command(resume={message.interrupt_id: message.value}))
        return True
    return False

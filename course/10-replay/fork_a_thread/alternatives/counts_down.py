"""Walks the history from its start, and copies the checkpoint first."""

import copy

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.state import CompiledStateGraph


def fork(
    graph: CompiledStateGraph, thread_id: str, node: str, visit: int, new_id: str
) -> InMemorySaver:
    history = list(graph.get_state_history({"configurable": {"thread_id": thread_id}}))
    for snapshot in reversed(history):
        visit -= node in snapshot.next
        if visit == 0:
            checkpoint = copy.deepcopy(graph.checkpointer.get(snapshot.config))
            saver = InMemorySaver()
            config = {"configurable": {"thread_id": new_id, "checkpoint_ns": ""}}
            saver.put(config, checkpoint, snapshot.metadata, checkpoint["channel_versions"])
            return saver
    raise KeyError(node)

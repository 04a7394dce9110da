"""Counts visits from the wrong end of the history.

Caught by: moment
"""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.state import CompiledStateGraph


def fork(
    graph: CompiledStateGraph, thread_id: str, node: str, visit: int, new_id: str
) -> InMemorySaver:
    history = graph.get_state_history({"configurable": {"thread_id": thread_id}})
    moments = [snapshot for snapshot in history if node in snapshot.next]
    saved = graph.checkpointer.get_tuple(moments[visit - 1].config)
    saver = InMemorySaver()
    config = {"configurable": {"thread_id": new_id, "checkpoint_ns": ""}}
    saver.put(config, saved.checkpoint, saved.metadata, saved.checkpoint["channel_versions"])
    return saver

"""List the visits oldest first, and let the list's IndexError be the LookupError."""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.state import CompiledStateGraph


def fork(
    graph: CompiledStateGraph, thread_id: str, node: str, visit: int, new_id: str
) -> InMemorySaver:
    history = graph.get_state_history({"configurable": {"thread_id": thread_id}})
    visits = [snapshot for snapshot in history if node in snapshot.next][::-1]
    saved = graph.checkpointer.get_tuple(visits[visit - 1].config)
    saver = InMemorySaver()
    config = {"configurable": {"thread_id": new_id, "checkpoint_ns": ""}}
    saver.put(config, saved.checkpoint, saved.metadata, saved.checkpoint["channel_versions"])
    return saver

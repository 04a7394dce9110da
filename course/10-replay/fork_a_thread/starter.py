"""One moment, in a saver of its own. The task is in fork_a_thread.md."""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.state import CompiledStateGraph


def fork(
    graph: CompiledStateGraph, thread_id: str, node: str, visit: int, new_id: str
) -> InMemorySaver:
    saver = InMemorySaver()
    # TODO: find the checkpoint, and put it in the saver under new_id.
    return saver

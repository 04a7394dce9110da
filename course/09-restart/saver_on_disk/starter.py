"""Keep a graph's checkpoints in a file. The task is in saver_on_disk.md."""

import sqlite3
from pathlib import Path

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph

# TODO: this dies with the process.
SAVER = InMemorySaver()


def send(builder: StateGraph, path: Path, thread_id: str, message: object) -> dict:
    graph = builder.compile(checkpointer=SAVER)
    return graph.invoke(message, {"configurable": {"thread_id": thread_id}})

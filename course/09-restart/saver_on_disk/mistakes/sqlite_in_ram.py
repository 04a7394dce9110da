"""Uses SqliteSaver, on a database that is not a file.

Caught by: on-disk
"""

from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph


def send(builder: StateGraph, path: Path, thread_id: str, message: object) -> dict:
    config = {"configurable": {"thread_id": thread_id}}
    with SqliteSaver.from_conn_string(":memory:") as saver:
        return builder.compile(checkpointer=saver).invoke(message, config, durability="sync")

"""Takes `with connection` to close it. That only ends a transaction.

Caught by: closed
"""

import sqlite3
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph


def send(builder: StateGraph, path: Path, thread_id: str, message: object) -> dict:
    config = {"configurable": {"thread_id": thread_id}}
    with sqlite3.connect(path, check_same_thread=False) as connection:
        saver = SqliteSaver(connection)
        return builder.compile(checkpointer=saver).invoke(message, config, durability="sync")

"""Turns a node's error into a result, which the caller takes for the order.

Caught by: errors
"""

from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph


def send(builder: StateGraph, path: Path, thread_id: str, message: object) -> dict:
    config = {"configurable": {"thread_id": thread_id}}
    with SqliteSaver.from_conn_string(str(path)) as saver:
        try:
            return builder.compile(checkpointer=saver).invoke(message, config, durability="sync")
        except Exception as error:
            return {"error": repr(error)}

"""Saves each step of a new order in time, and not those after its resume.

Caught by: sync
"""

from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph


def send(builder: StateGraph, path: Path, thread_id: str, message: object) -> dict:
    config = {"configurable": {"thread_id": thread_id}}
    with SqliteSaver.from_conn_string(str(path)) as saver:
        graph = builder.compile(checkpointer=saver)
        if isinstance(message, dict):
            return graph.invoke(message, config, durability="sync")
        return graph.invoke(message, config)

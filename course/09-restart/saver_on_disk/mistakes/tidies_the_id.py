"""Puts thread ids in small letters, so two orders can share a thread.

Caught by: own-thread
"""

from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph


def send(builder: StateGraph, path: Path, thread_id: str, message: object) -> dict:
    config = {"configurable": {"thread_id": thread_id.lower()}}
    with SqliteSaver.from_conn_string(str(path)) as saver:
        return builder.compile(checkpointer=saver).invoke(message, config, durability="sync")

"""Let the saver's own context manager open and close the file."""

from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph


def send(builder: StateGraph, path: Path, thread_id: str, message: object) -> dict:
    config = {"configurable": {"thread_id": thread_id}}
    with SqliteSaver.from_conn_string(str(path)) as saver:
        return builder.compile(checkpointer=saver).invoke(message, config, durability="sync")

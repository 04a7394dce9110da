"""Opens the connection itself, and closes it in a finally block."""

from pathlib import Path
from sqlite3 import connect

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph


def send(builder: StateGraph, path: Path, thread_id: str, message: object) -> dict:
    connection = connect(path, check_same_thread=False)
    try:
        graph = builder.compile(SqliteSaver(connection))
        graph = graph.with_config(configurable={"thread_id": thread_id})
        return graph.invoke(message, durability="sync")
    finally:
        connection.close()

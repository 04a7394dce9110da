"""A context manager lends out the compiled graph for as long as its connection is open."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph


@contextmanager
def opened(builder: StateGraph, path: Path) -> Iterator[CompiledStateGraph]:
    with closing(sqlite3.connect(path, check_same_thread=False)) as connection:
        saver = SqliteSaver(connection)
        saver.setup()
        yield builder.compile(checkpointer=saver)


def send(builder: StateGraph, path: Path, thread_id: str, message: object) -> dict:
    with opened(builder, path) as graph:
        return graph.invoke(message, {"configurable": {"thread_id": thread_id}}, durability="sync")

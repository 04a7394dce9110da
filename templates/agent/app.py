"""The graph with its stores on disk. Each command is a process of its own."""

import argparse
import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from agent import build_graph
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command
from outside import Budget, Outbox, canned_model, open_records

HERE = Path(__file__).parent


def assemble(checkpointer: BaseCheckpointSaver | None) -> CompiledStateGraph:
    records = open_records(str(HERE / "records.sqlite"))
    return build_graph(canned_model, Budget(records), Outbox(records), checkpointer)


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Wait for the lock with this name. SQLite's lock ends with the process that holds it."""
    path = HERE / "locks" / f"{hashlib.sha256(ascii(name).encode()).hexdigest()}.sqlite"
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path, timeout=600)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        yield


def run_command(graph: CompiledStateGraph, command: str, run_id: str, text: str) -> None:
    config = {"configurable": {"thread_id": run_id}, "recursion_limit": 64}
    known = graph.get_state(config).created_at is not None
    if known == (command == "ask"):
        raise SystemExit(f"the run {run_id!r} {'exists already' if known else 'does not exist'}")
    # None finishes whatever a crash left undone. An answer is sent only if that ends in a pause.
    start = None if known else {"run_id": run_id, "message": text}
    state = graph.invoke(start, config, durability="sync")
    if command in ("approve", "reject"):
        if "__interrupt__" not in state:
            raise SystemExit(f"nothing waits for a decision: the run is {state['status']}")
        answer = {"digest": text, "approve": command == "approve"}
        state = graph.invoke(Command(resume=answer), config, durability="sync")
        if "__interrupt__" in state:
            raise SystemExit(f"that is not this draft's digest. Run: python app.py show {run_id}")
    print(state["status"])
    for pause in state.get("__interrupt__", ()):
        print(f"draft   {pause.value['draft']!r}\ndigest  {pause.value['digest']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["ask", "show", "approve", "reject"])
    parser.add_argument("run", help="a name for this run")
    parser.add_argument("text", nargs="?", default="", help="the message, or the digest you saw")
    options = parser.parse_args()
    if options.command != "show" and not options.text.strip():
        parser.error(f"{options.command} needs its text")
    with SqliteSaver.from_conn_string(str(HERE / "checkpoints.sqlite")) as saver:
        with locked("making the tables"):
            saver.setup()
            graph = assemble(saver)
        # LangGraph lets two resumes of one thread both succeed, so a run takes one command at a
        # time. Other runs do not wait for it.
        with locked(f"run {options.run}"):
            run_command(graph, options.command, options.run, options.text)


if __name__ == "__main__":
    main()

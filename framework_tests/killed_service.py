"""Serves one request on SQLite, gets SIGKILL at a given moment, and recovers in a new process.

    python killed_service.py FOLDER < {"case": "moment", ...}

For each case it prints what the broken agent and its twin did. None of crash_test's machinery is
used. The processes are forks of this one, which never runs a graph, so they share one import.
"""

import json
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import offline  # noqa: F401
import test_pairs_approvals as approvals
import test_pairs_effects as effects
import test_pairs_state as state
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.memory import InMemoryStore
from pairs import chain, office

from handrail.testing import Input, call_carefully

CONFIG = {"configurable": {"thread_id": "t1"}}
REQUEST = {"request": "r1"}


class Case(NamedTuple):
    """`build` takes whether to mend the graph. With `plain_caller`, the caller is mended."""

    build: Callable
    effects: tuple = ()
    input: dict = REQUEST
    plain_caller: bool = False


CASES = {
    "meeting": Case(effects.meeting_agent, (effects.BOOK,), {"messages": ["Book the Oak room"]}),
    "fresh key": Case(effects.invoice_graph, (effects.PAY,)),
    "clock": Case(effects.billing_workflow, (effects.PAY,)),
    "marked first": Case(
        lambda mended: chain(effects.acts_first if mended else effects.marks_first), (effects.PAY,)
    ),
    "memory": Case(state.memory_graph),
    "review": Case(lambda _: approvals.breakpoint_graph(), (approvals.PAY,), plain_caller=True),
}


class FileStore(InMemoryStore):
    """A Store on disk. SqliteStore imports orjson, which LangGraph does not always install."""

    def __init__(self, folder):
        super().__init__()
        self.journal = folder / "store"
        self.journal.touch()
        for line in self.journal.read_text().splitlines():
            namespace, key, value = json.loads(line)
            super().put(tuple(namespace), key, value)

    def put(self, namespace, key, value):
        with self.journal.open("a") as journal:
            print(json.dumps([namespace, key, value]), file=journal)
        super().put(namespace, key, value)


def keys_received(folder):
    return [json.loads(line) for line in (folder / "ledger").read_text().splitlines()]


def serve(case, mended, folder, moment):
    """Send the input and die at `moment`. Without a moment, recover the thread."""

    def passing(now):
        if now == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    def receiver(name, key_name):
        def receive(*_, **named):
            key = named.get(key_name)
            if key is None or key not in keys_received(folder):
                with (folder / "ledger").open("a") as ledger:
                    print(json.dumps(key), file=ledger)
            passing(f"after {name}")
            return "done"

        return receive

    for effect in case.effects:
        _, name = effect.target
        setattr(office, name, receiver(name, effect.key))

    with SqliteSaver.from_conn_string(str(folder / "checkpoints.db")) as saver:
        save, put = saver.put, FileStore.put

        def save_checkpoint(config, checkpoint, metadata, versions):
            saved = save(config, checkpoint, metadata, versions)
            passing(f"after saving the checkpoint of step {metadata['step']}")
            return saved

        def put_item(*arguments, **named):
            put(*arguments, **named)
            passing("after the Store write")

        saver.put, FileStore.put = save_checkpoint, put_item
        graph = case.build(mended)
        graph.checkpointer, graph.store = saver, FileStore(folder)
        if case.plain_caller and not mended:
            graph.invoke(case.input if moment else None, CONFIG, durability="sync")
        elif moment or not call_carefully(graph, None, CONFIG).started:
            call_carefully(graph, Input(case.input), CONFIG)


def kill_and_restart(case, mended, folder, moment):
    folder.mkdir()
    (folder / "ledger").touch()
    exits = []
    for dies_at in (moment, None):
        process = multiprocessing.get_context("fork").Process(
            target=serve, args=(case, mended, folder, dies_at)
        )
        process.start()
        process.join()
        exits.append(process.exitcode)
    items = FileStore(folder).search(("memories",))
    return {"exits": exits, "effects": len(keys_received(folder)), "memories": len(items)}


if __name__ == "__main__":
    results = {
        name: [
            kill_and_restart(CASES[name], mended, Path(sys.argv[1], f"{name} {mended}"), moment)
            for mended in (False, True)
        ]
        for name, moment in json.load(sys.stdin).items()
    }
    print(json.dumps(results))

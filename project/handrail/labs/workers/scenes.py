"""Each scene runs a failure and its cure on a real Postgres, and yields what it observed.

A worker here is a connection and a graph of its own, which is all that Postgres sees of one. A
scene's docstring is its title.
"""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any, TypedDict

import psycopg
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Durability, interrupt
from psycopg.rows import dict_row

from handrail.labs.workers.sessions import (
    ENQUEUE,
    WAITING,
    OutboxSaver,
    Session,
    connect,
    limit_silence,
    set_up,
    try_lock,
)
from handrail.testing import Answer, Input, call_carefully

# What was tried, and what came of it.
Observations = Iterator[tuple[str, str]]

# Only a broken scene waits this many seconds.
PATIENCE = 60
HOLD_THE_LOCK = """
import sys, psycopg
session = psycopg.connect(sys.argv[1], autocommit=True)
session.execute("SELECT pg_advisory_lock(hashtextextended('killed', 0))")
print("locked", flush=True)
sys.stdin.read()
"""


class State(TypedDict, total=False):
    answer: str
    by: str
    outbox: dict[str, str]


def chain(saver: PostgresSaver, *nodes: Any) -> Any:
    builder = StateGraph(State).add_sequence(nodes).add_edge(START, nodes[0].__name__)
    return builder.compile(checkpointer=saver)


def thread(name: str) -> RunnableConfig:
    return {"configurable": {"thread_id": name}}


def ask(state: State) -> State:
    return {"answer": interrupt("Refund it?")}


def cut(url: str, session: Session) -> None:
    """Ends a session from the server's side, as a failover or an administrator would."""
    with connect(url) as admin:
        pid = session.info.backend_pid
        admin.execute("SELECT pg_terminate_backend(%s, %s)", [pid, PATIENCE * 1000])


def lock_status(url: str, name: str, wait: bool = False) -> str:
    """Whether another worker can get a lock, at once or within the lab's patience."""
    deadline = time.monotonic() + (PATIENCE if wait else 0)
    with connect(url) as other:
        while not try_lock(other, name):
            if time.monotonic() >= deadline:
                return "the lock is held"
            time.sleep(0.02)
    return "the lock is free"


def saving(url: str) -> Observations:
    """A thread pauses, and its worker closes the connection."""
    for autocommit in (False, True):
        config = thread(f"autocommit-{autocommit}")
        with closing(Session.connect(url, autocommit=autocommit, row_factory=dict_row)) as session:
            call_carefully(chain(PostgresSaver(session), ask), Input({}), config)
        with connect(url) as session:
            saved = len(list(PostgresSaver(session).list(config)))
        yield f"autocommit={autocommit}", f"{saved} checkpoints are saved"


def race(url: str) -> Observations:
    """Two workers deliver yes and no to one pause, at the same moment."""
    for label, locking in (("no lock", False), ("an advisory lock", True)):
        yield label, f"{len(_answers_acted_on(url, label, locking))} of 2 answers acted on"


def _answers_acted_on(url: str, name: str, locking: bool) -> list[str]:
    acted: list[str] = []
    # Each worker comes here once: from inside the node, or when it is turned away.
    both = threading.Barrier(2, timeout=PATIENCE)

    def review(state: State) -> State:
        update = ask(state)
        both.wait()
        return update

    def act(state: State) -> None:
        acted.append(state["answer"])

    def deliver(answer: Answer) -> None:
        with connect(url) as session:
            if locking and not try_lock(session, name):
                both.wait()
            else:
                call_carefully(chain(PostgresSaver(session), review, act), answer, thread(name))

    with connect(url) as session:
        graph = chain(PostgresSaver(session), review, act)
        (pause,) = call_carefully(graph, Input({}), thread(name)).pauses
    with ThreadPoolExecutor(2) as workers:
        list(workers.map(deliver, [Answer(pause.id, "yes"), Answer(pause.id, "no")]))
    return acted


def locks(url: str) -> Observations:
    """A worker holds a lock, and then dies or falls silent."""
    command = [sys.executable, "-I", "-c", HOLD_THE_LOCK, url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        assert worker.stdout is not None
        worker.stdout.readline()
        yield "its process is alive and silent", lock_status(url, "killed")
        worker.kill()
    yield "its process gets SIGKILL", lock_status(url, "killed", wait=True)
    with closing(connect(url)) as session:
        try_lock(session, "silent")
        limit_silence(session, 300)
        yield "it is silent for longer than its limit", lock_status(url, "silent", wait=True)


def fence(url: str) -> Observations:
    """Worker A loses its lock inside the node pack. Worker B takes over and finishes."""
    yield "saver on another connection", _take_over(url, "unfenced", False, "sync")
    yield 'on the lock\'s connection, "async"', _take_over(url, "lagging", True, "async")
    yield 'on the lock\'s connection, "sync"', _take_over(url, "fenced", True, "sync")


def _take_over(url: str, name: str, fenced: bool, durability: Durability) -> str:
    ran: dict[str, list[str]] = {"A": [], "B": []}

    class SlowAfterTheCut(PostgresSaver):
        # Over a network, an error takes longer to arrive than it does over this local socket.
        def put(self, *arguments: Any, **named: Any) -> RunnableConfig:
            if self.conn is holder and ran["B"]:
                time.sleep(0.5)
            return super().put(*arguments, **named)

    def build(who: str, session: Session, meanwhile: Callable[[], None]) -> Any:
        def pack(state: State) -> None:
            ran[who].append("pack")
            meanwhile()

        def ship(state: State) -> State:
            ran[who].append("ship")
            return {"by": who}

        return chain(SlowAfterTheCut(session), pack, ship)

    def worker_b() -> None:
        with connect(url) as session:
            if try_lock(session, name):
                call_carefully(build("B", session, lambda: None), Input({}), thread(name))

    def lose_the_lock() -> None:
        cut(url, holder)
        # On a Python thread of its own, or LangGraph would take B's graph for a subgraph of A's.
        with ThreadPoolExecutor(1) as elsewhere:
            elsewhere.submit(worker_b).result()

    with closing(connect(url)) as holder, connect(url) as other:
        try_lock(holder, name)
        graph = build("A", holder if fenced else other, lose_the_lock)
        graph.invoke({}, thread(name), durability="sync", interrupt_before=["pack"])
        with suppress(psycopg.OperationalError):
            graph.invoke(None, thread(name), durability=durability)
        winner = build("B", other, lambda: None).get_state(thread(name)).values["by"]
    return f"A ran {' and '.join(ran['A'])}; the saved state is {winner}'s"


def outbox(url: str) -> Observations:
    """The connection is cut between an outbox row and its checkpoint."""
    yield "the node inserts the row", _cut_after_the_row(url, "by-node", in_saver=False)
    yield "the saver inserts the row", _cut_after_the_row(url, "by-saver", in_saver=True)


def _cut_after_the_row(url: str, name: str, in_saver: bool) -> str:
    class CutAfterTheRow(OutboxSaver):
        # PostgresSaver.put calls this for a changed channel, before it writes anything.
        def _dump_blobs(self, thread_id: str, namespace: str, values: Any, versions: Any) -> Any:
            if "outbox" in values:
                cut(url, self.session)
            return super()._dump_blobs(thread_id, namespace, values, versions)

    def build(session: Session, saver: PostgresSaver, cuts: bool) -> Any:
        def queue(state: State) -> State:
            if not in_saver:
                with saver.lock:
                    session.execute(ENQUEUE, [name, "refund 40"])
                    if cuts:
                        cut(url, session)
            return {"outbox": {name: "refund 40"}}

        return chain(saver, queue)

    def rows(session: Session) -> int:
        return len(session.execute("SELECT 1 FROM outbox WHERE id = %s", [name]).fetchall())

    with closing(connect(url)) as session, suppress(psycopg.OperationalError):
        saver = CutAfterTheRow(session) if in_saver else PostgresSaver(session)
        call_carefully(build(session, saver, cuts=True), Input({}), thread(name))
    with connect(url) as session:
        after_the_cut = rows(session)
        saver = OutboxSaver(session) if in_saver else PostgresSaver(session)
        call_carefully(build(session, saver, cuts=False), None, thread(name))
        return f"rows: {after_the_cut} after the cut, {rows(session)} after recovery"


def waiting(url: str) -> Observations:
    """Threads order-1 and order-2 pause, and order-1 is answered."""
    names = ("order-1", "order-2")
    ever = "SELECT DISTINCT thread_id FROM checkpoint_writes WHERE channel = '__interrupt__'"
    with connect(url) as session:
        graph = chain(PostgresSaver(session), ask)
        first, _ = [call_carefully(graph, Input({}), thread(name)).pauses[0] for name in names]
        call_carefully(graph, Answer(first.id, "yes"), thread("order-1"))
        for label, query in (("any checkpoint", ever), ("the newest checkpoint", WAITING)):
            found = {row["thread_id"] for row in session.execute(query)}
            yield f"a pause in {label}", ", ".join(name for name in names if name in found)


SCENES = {scene.__name__: scene for scene in (saving, race, locks, fence, outbox, waiting)}


def play(url: str, names: list[str]) -> Iterator[str]:
    """Sets an empty database up, and yields the lines that tell the named scenes."""
    set_up(url)
    for name in names:
        yield f"\n{name}: {SCENES[name].__doc__}"
        for tried, observed in SCENES[name](url):
            yield f"  {tried:<40}{observed}"

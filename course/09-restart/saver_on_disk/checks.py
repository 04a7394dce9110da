"""Each message is sent by a freshly loaded module, which is given only a copy of the file.

The same messages go to the same graph on a saver in memory, and both must do the same.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypedDict
from unittest.mock import patch

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from handrail.explore import Code, Lane, Rule, Sizes, Table, World, exceptions, near_twins, show
from handrail.testing import running_inline

SAVER = "A saver on disk"
ON_DISK = Rule("on-disk", "a new process must carry on from the file alone", SAVER, 2)
OWN_THREAD = Rule("own-thread", "each thread id must be an order of its own", SAVER)
SYNC = Rule("sync", "each step must be saved before the next one starts", SAVER)
CLOSED = Rule("closed", "every connection must be closed when send is over", SAVER)
ERRORS = Rule("errors", "a node's error must reach the caller", SAVER)

RULES = (ON_DISK, OWN_THREAD, SYNC, CLOSED, ERRORS)
FAULTS = 1
DEFINES = ("send",)

THREAD, STAMPS, YES = "order-1", {"item": "stamps"}, Command(resume="yes")
LONG = "order " * 50
TWINS = [(THREAD, twin) for twin in near_twins(THREAD)[:12]]
TWINS += [("caf\u00e9", "cafe\u0301"), ("7", "007"), ("a/b", "a:b"), (f"{LONG}1", f"{LONG}2")]
TWINS += [(THREAD, "order_1"), (THREAD, f"{THREAD}\u00e9"), (THREAD, f"{THREAD}/2")]
# What one thread is sent after its first order, and before the answer "yes".
HISTORIES = {
    "the order is changed while it waits": [{"item": " Ink\n"}],
    "the same order comes again, before and after its end": [STAMPS, YES, STAMPS],
    "the manager has doubts, and is asked again": [Command(resume="why?"), Command(resume="why?")],
    "the manager's answers are unusual": [
        *(Command(resume=False), {}, Command(resume=""), {"item": ""}),
        Command(resume={"note": " No "}, update={"item": "ink"}),
        STAMPS,
    ],
}


class Order(TypedDict, total=False):
    item: str
    haggles: int
    steps: list[str]
    answer: object
    receipt: None


class SupplierDown(Exception):
    """What a node raises when the check tells it to."""


class Purchasing:
    """The graph's builder, and a record of the nodes that ran."""

    def __init__(self) -> None:
        self.ran: list[str] = []
        self.configs: list[dict[str, Any]] = []
        self.error: BaseException | None = None

    def builder(self) -> StateGraph:
        def price(state: Order, config: RunnableConfig) -> Order:
            self._enter("price", config)
            haggles = max(state.get("haggles", 0) - 1, 0)
            return {"steps": [*state.get("steps", []), "price"], "haggles": haggles}

        def approve(state: Order, config: RunnableConfig) -> Order:
            self._enter("approve", config)
            answer = interrupt(state.get("item"))
            return {"answer": answer, "steps": [*state["steps"], "approve"], "receipt": None}

        builder = StateGraph(Order).add_node(price).add_node(approve).add_edge(START, "price")
        builder.add_conditional_edges("price", lambda s: "price" if s["haggles"] else "approve")
        return builder.add_conditional_edges(
            "approve", lambda s: "approve" if s["answer"] == "why?" else END
        )

    def _enter(self, node: str, config: RunnableConfig) -> None:
        self.ran.append(node)
        self.configs.append(config["configurable"])
        if self.error is not None:
            raise self.error


class Office:
    def __init__(self, world: World, code: Code, path: Path) -> None:
        self.world, self.code, self.path = world, code, path
        self.model = Purchasing()
        self.in_memory = self.model.builder().compile(InMemorySaver())
        self.threads: set[str] = set()
        self.days = self.left_open = 0
        self.modes: list[str] = []

    def send(self, thread_id: str, message: object, error: BaseException | None = None) -> None:
        """Send one message in a new process. With an `error`, the first node to run raises it."""
        world, graph = self.world, Purchasing()
        what = (
            f"the answer {show(message.resume)}" if isinstance(message, Command) else show(message)
        )
        world.note("caller", f"a new process sends {what} to the thread {show(thread_id)}")
        self.threads.add(thread_id)
        self.model.ran, self.model.error, graph.error = [], error, error
        config = {"configurable": {"thread_id": thread_id}}
        with _outcome(error) as due:
            due.append(self.in_memory.invoke(deepcopy(message), config))
        with (
            _connections() as opened,
            world.blame(ERRORS if error else ON_DISK),
            _outcome(error) as got,
        ):
            got.append(
                self.code.load().send(graph.builder(), self.path, thread_id, deepcopy(message))
            )
        if error:
            world.note("a node", f"raises {type(error).__name__}", Lane.OUTSIDE)
            world.require(ERRORS, not got, "send swallows the node's error")
            world.require(ERRORS, len(graph.ran) == 1, "send invokes the graph again")
        world.require(ON_DISK, self.path.is_file(), "there is no file at `path` afterwards")
        rule = OWN_THREAD if len(self.threads) > 1 else ON_DISK
        got, due = _plain(got), _plain(due)
        world.require(rule, got == due, f"send returns {got!a}, and should return {due!a}")
        what = f"the nodes that ran are {show(graph.ran)}, and should be {show(self.model.ran)}"
        world.require(rule, graph.ran == self.model.ran, what)
        for config in graph.configs:
            saver = config.get("__pregel_checkpointer")
            world.require(ON_DISK, isinstance(saver, SqliteSaver), "the saver is no SqliteSaver")
            opened.append(saver.conn)
            # Timing the saves would be a race, so ask LangGraph which mode it is in.
            self.modes.append(config.get("__pregel_durability", "async"))
        self.left_open += sum(map(_is_open, opened))
        self._hand_on_a_copy()

    def _hand_on_a_copy(self) -> None:
        self.days += 1
        old, self.path = self.path, self.path.with_name(f"{self.days}-{self.path.name[-24:]}")
        with closing(sqlite3.connect(old)) as source, closing(sqlite3.connect(self.path)) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            source.backup(copy)


@contextmanager
def _outcome(error: BaseException | None) -> Iterator[list[Any]]:
    """A list for a call's result. It stays empty if the call raises this very error."""
    try:
        yield []
    except BaseException as raised:
        if raised is not error:
            raise


@contextmanager
def _connections() -> Iterator[list[sqlite3.Connection]]:
    opened, connect = [], sqlite3.connect

    def watched(*arguments: Any, **named: Any) -> sqlite3.Connection:
        opened.append(connect(*arguments, **named))
        return opened[-1]

    with patch("sqlite3.connect", watched), patch("sqlite3.dbapi2.connect", watched):
        yield opened


def _is_open(connection: sqlite3.Connection) -> bool:
    try:
        return connection.total_changes >= 0
    except sqlite3.ProgrammingError:
        return False


def _plain(results: list[Any]) -> object:
    """The result, with each pause as its value. A pause's id differs from run to run."""
    result = results[0] if results else None
    if isinstance(result, dict) and isinstance(pauses := result.get("__interrupt__"), list):
        values = [getattr(pause, "value", "no Interrupt") for pause in pauses]
        return result | {"__interrupt__": values}
    return result


def each_and_all(members: list[Any]) -> Table[list[Any]]:
    """One run tries all the members, and a failure is told with one of them."""
    return Table([*([member] for member in members), members], combined=True)


def scenario(world: World, code: Code) -> None:
    with TemporaryDirectory(dir=".", ignore_cleanup_errors=True) as folder, running_inline():
        name = world.vary("the file's name", "orders.sqlite", ["My orders #1 %41 \u00e9.v2"])
        office = Office(world, code, Path(folder, name))
        office.send(THREAD, STAMPS)
        for message in world.vary("history", [], HISTORIES):
            office.send(THREAD, message)
        sizes = Sizes(30).stretched(code.numbers, 260)
        if steps := world.vary("the number of steps before the next pause", 0, sizes):
            office.send(THREAD, {"item": "ink", "haggles": steps})
        for pair in world.vary("the list of thread ids that look alike", [], each_and_all(TWINS)):
            for thread_id in pair:
                if thread_id not in office.threads:
                    office.send(thread_id, {"item": "ink"})
        errors = each_and_all([*exceptions(), KeyboardInterrupt()])
        for error in world.vary("the list of errors that nodes raise", [], errors):
            office.send("order-2", {"item": "marble"}, error)
        meanwhile = {
            "nothing": [],
            "another order comes in": [("order-2", {"item": "ink"})],
            "another order is placed": [("order-2", {"item": "ink"}), ("order-2", YES)],
            "a node will fail": [("order-2", {"item": "marble"}, SupplierDown())],
            "a node will fail, after the answer": [(THREAD, YES, SupplierDown())],
        }
        for arguments in world.choose("meanwhile", meanwhile):
            office.send(*arguments)
        office.send(THREAD, YES)
        mode = next((mode for mode in office.modes if mode != "sync"), "sync")
        world.require(SYNC, mode == "sync", f"the graph ran with durability={mode!r}")
        world.require(CLOSED, not office.left_open, "send left a connection open")

"""Each message is sent by a freshly loaded module, which is given only a copy of the file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypedDict
from unittest.mock import patch

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from handrail.explore import Code, Lane, Rule, World

SAVER = "A saver on disk"
ON_DISK = Rule("on-disk", "a new process must carry on from the file alone", SAVER, 2)
OWN_THREAD = Rule("own-thread", "each thread id must be an order of its own", SAVER)
SYNC = Rule("sync", "each step must be saved before the next one starts", SAVER)
CLOSED = Rule("closed", "every connection must be closed when send is over", SAVER)
ERRORS = Rule("errors", "a node's error must reach the caller", SAVER)

RULES = (ON_DISK, OWN_THREAD, SYNC, CLOSED, ERRORS)
FAULTS = 1
DEFINES = ("send",)

STAMPS = {"item": "stamps", "steps": ["price", "approve"], "answer": "yes"}
# The thread and the item of a second order.
MEANWHILE = {
    "nothing": None,
    "another order comes in": ("order-2", "ink"),
    "another order comes in, and its id differs only by a capital": ("Order-1", "ink"),
    "a node will fail": ("order-2", "marble"),
}


class Order(TypedDict, total=False):
    item: str
    steps: list[str]
    answer: str


class SupplierDown(Exception):
    """What a node raises when the check tells it to."""


def purchasing(modes: list[str]) -> StateGraph:
    def note_the_mode(config: RunnableConfig) -> None:
        # Timing the saves would be a race, so ask LangGraph which mode it is in.
        modes.append(config["configurable"].get("__pregel_durability", "async"))

    def price(state: Order, config: RunnableConfig) -> Order:
        note_the_mode(config)
        if state["item"] == "marble":
            raise SupplierDown
        return {"steps": [*state.get("steps", []), "price"]}

    def approve(state: Order, config: RunnableConfig) -> Order:
        note_the_mode(config)
        return {"answer": interrupt(state.get("item")), "steps": [*state["steps"], "approve"]}

    return StateGraph(Order).add_sequence([price, approve]).add_edge(START, "price")


class Office:
    def __init__(self, world: World, code: Code, folder: Path) -> None:
        self.world, self.code = world, code
        self.path = folder / "day-1.sqlite"
        self.modes: list[str] = []
        self.left_open = 0

    def send(self, thread_id: str, message: object, description: str) -> Any:
        self.world.note("caller", f"a new process sends {description} to the thread {thread_id!r}")
        with self._watching_connections():
            try:
                result = self.code.load().send(
                    purchasing(self.modes), self.path, thread_id, message
                )
            except SupplierDown:
                self.world.note("price", "raises SupplierDown", Lane.OUTSIDE)
                return SupplierDown
        self.world.require(ON_DISK, self.path.is_file(), "there is no file at `path` afterwards")
        self._hand_on_a_copy()
        return result

    def _hand_on_a_copy(self) -> None:
        old, self.path = self.path, self.path.with_name(f"next-{self.path.name}")
        with closing(sqlite3.connect(old)) as source, closing(sqlite3.connect(self.path)) as copy:
            source.backup(copy)

    @contextmanager
    def _watching_connections(self) -> Iterator[None]:
        opened, connect = [], sqlite3.connect

        def watched(*arguments: Any, **named: Any) -> sqlite3.Connection:
            opened.append(connect(*arguments, **named))
            return opened[-1]

        with patch("sqlite3.connect", watched):
            yield
        self.left_open += sum(map(_is_open, opened))


def _is_open(connection: sqlite3.Connection) -> bool:
    try:
        return connection.total_changes >= 0
    except sqlite3.ProgrammingError:
        return False


def scenario(world: World, code: Code) -> None:
    with TemporaryDirectory(dir=".", ignore_cleanup_errors=True) as folder:
        office = Office(world, code, Path(folder))
        paused = office.send("order-1", {"item": "stamps"}, "an order for stamps")
        holds = isinstance(paused, dict) and "__interrupt__" in paused
        world.require(ON_DISK, holds, f"send returns {paused!r}, not the paused graph's result")

        if other := world.choose("meanwhile", MEANWHILE):
            thread_id, item = other
            result = office.send(thread_id, {"item": item}, f"an order for {item}")
            if item == "marble":
                world.require(ERRORS, result is SupplierDown, "send swallows the node's error")

        with world.blame(ON_DISK):
            done = office.send("order-1", Command(resume="yes"), "the answer 'yes'")
        what = f"send returns {_plain(done)!r}, and should return {STAMPS!r}"
        world.require(OWN_THREAD if other else ON_DISK, done == STAMPS, what)
        mode = next((mode for mode in office.modes if mode != "sync"), "sync")
        world.require(SYNC, mode == "sync", f"the graph ran with durability={mode!r}")
        world.require(CLOSED, not office.left_open, "send left a connection open")


def _plain(result: object) -> object:
    """A pause has a random id, which would make two runs of one story read differently."""
    paused = isinstance(result, dict) and "__interrupt__" in result
    return "a new pause" if paused else result

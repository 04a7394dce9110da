"""Runs a LangGraph graph under the explorer. A crash loses the graph and keeps its checkpoints.

`GraphDriver` builds the graph, calls it, and builds it again after a crash. `Thread` adds the
usual way to recover. A check that recovers in other ways uses the driver itself.
"""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.types import Interrupt

from handrail.explore import NO_ERROR, Process, Rule, World

# LangGraph saves a resume value under this task id.
_NO_TASK = "00000000-0000-0000-0000-000000000000"


def alias(attribute: str) -> Any:
    """A second name for an attribute, to read and to set. It keeps a released name working."""
    return property(
        lambda self: getattr(self, attribute), lambda self, value: setattr(self, attribute, value)
    )


def repeatable_config(thread_id: str) -> RunnableConfig:
    """A config for this thread that runs one task at a time.

    With durability="sync", the saver's writes then come in the same order in every run.
    """
    return {"configurable": {"thread_id": thread_id}, "recursion_limit": 64, "max_concurrency": 1}


class CrashableSaver(InMemorySaver):
    """One process's connection to `checkpoints`. Once the process has crashed, it saves nothing."""

    def __init__(self, world: World, checkpoints: InMemorySaver) -> None:
        super().__init__(serde=checkpoints.serde)
        self.storage = checkpoints.storage
        self.writes = checkpoints.writes
        self.blobs = checkpoints.blobs
        self._world = world

    def put(self, config: RunnableConfig, *arguments: Any, **named: Any) -> RunnableConfig:
        return config if self._world.crashed else super().put(config, *arguments, **named)

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        # LangGraph saves a resume value from another thread, racing the node that receives it.
        # That write was ordered before the crash, so it always wins here and schedules repeat.
        if task_id == _NO_TASK or not self._world.crashed:
            super().put_writes(config, writes, task_id, task_path)


class GraphDriver:
    """Holds a graph for as long as its process lives, and its checkpoints for longer.

    `build(checkpointer)` makes the graph, on first use and again after each crash or restart.
    Calls go to the thread that `config` names.
    """

    def __init__(
        self, world: World, build: Callable[[InMemorySaver], object], thread_id: str = "thread-1"
    ) -> None:
        self.world = world
        self.checkpoints = InMemorySaver()
        self.config = repeatable_config(thread_id)
        self._build = build
        self._graph: Any = None

    @property
    def graph(self) -> Any:
        """The compiled graph of the current process."""
        if self._graph is None:
            self._graph = self._build(CrashableSaver(self.world, self.checkpoints))
            if not isinstance(self._graph, Pregel):
                kind = type(self._graph).__name__
                self.world.fail(NO_ERROR, f"your code gives a {kind}, not a compiled graph")
        return self._graph

    def restart(self) -> None:
        """Drop the graph, as the end of its process would."""
        self._graph = None

    @contextmanager
    def process(self) -> Iterator[Process]:
        """Like `world.process()`, a block that may crash. If it does, the graph is dropped."""
        with self.world.process() as process:
            yield process
        if process.crashed:
            self.restart()

    def call_options(self) -> dict[str, Any]:
        """The keyword arguments for `invoke` or `stream` under which a schedule repeats."""
        return {"config": self.config, "durability": "sync" if self.graph.checkpointer else None}


@dataclass(frozen=True)
class ThreadState:
    """Where one call left a thread. It is paused if `pauses` has anything in it."""

    state: dict[str, Any]
    pauses: tuple[Interrupt, ...]


class Thread(GraphDriver):
    """A LangGraph thread whose caller recovers from every crash with `invoke(None)`."""

    disk = alias("checkpoints")

    def __init__(
        self, world: World, build: Callable[[InMemorySaver], object], thread_id: str = "thread-1"
    ) -> None:
        super().__init__(world, build, thread_id)
        world.show_state(self._saved_state, by_default=True)

    def send(self, message: object, *, blame: Rule = NO_ERROR, **options: Any) -> ThreadState:
        """Invoke the graph until it pauses or ends, in as many processes as that takes.

        An exception from the graph breaks the rule `blame`. `options` go to `invoke`.
        """
        while True:
            with self.process() as process:
                arguments = self.call_options() | options
                with self.world.blame(blame):
                    state = dict(self.graph.invoke(message, **arguments) or {})
            if not process.crashed:
                pauses = tuple(state.pop("__interrupt__", ()))
                return ThreadState(state, pauses)
            self.world.note("", "a new process calls invoke(None)")
            message = None

    def _saved_state(self) -> str:
        checkpoint = self.checkpoints.get(self.config)
        values = checkpoint["channel_values"] if checkpoint else {}
        # LangGraph's own channels have names such as __start__ and branch:to:review.
        own = {key: value for key, value in values.items() if key[0] != "_" and ":" not in key}
        return textwrap.shorten(repr(own), 160)

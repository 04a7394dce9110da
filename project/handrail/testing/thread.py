"""Any LangGraph thread under the explorer: its checkpoints outlive a crash; its graph does not."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.types import Interrupt

from handrail.explore import NO_ERROR, World

_NO_TASK = "00000000-0000-0000-0000-000000000000"


class CrashableSaver(InMemorySaver):
    """One process's connection to the checkpoints in `disk`. Once dead, it saves nothing."""

    def __init__(self, world: World, disk: InMemorySaver) -> None:
        super().__init__(serde=disk.serde)
        self.storage, self.writes, self.blobs = disk.storage, disk.writes, disk.blobs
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


def repeatable_config(thread_id: str) -> RunnableConfig:
    """With durability="sync", this makes the saver's writes come in one order every time."""
    return {"configurable": {"thread_id": thread_id}, "recursion_limit": 64, "max_concurrency": 1}


@dataclass(frozen=True)
class ThreadState:
    """Where one call left a thread. It is paused if `pauses` has anything in it."""

    state: dict[str, Any]
    pauses: tuple[Interrupt, ...]


class Thread:
    """`build(checkpointer)` makes the graph, at first and again after each crash or restart."""

    def __init__(
        self, world: World, build: Callable[[InMemorySaver], object], thread_id: str = "thread-1"
    ) -> None:
        self.world = world
        self.disk = InMemorySaver()
        self.config = repeatable_config(thread_id)
        self._build = build
        self._graph: Any = None
        world.show_state(self._saved_state, by_default=True)

    @property
    def graph(self) -> Any:
        if self._graph is None:
            self._graph = self._build(CrashableSaver(self.world, self.disk))
            if not isinstance(self._graph, Pregel):
                kind = type(self._graph).__name__
                self.world.fail(NO_ERROR, f"your code gives a {kind}, not a compiled graph")
        return self._graph

    def restart(self) -> None:
        self._graph = None

    def send(self, message: object) -> ThreadState:
        """Invoke the graph. After a crash, a new process carries on with invoke(None)."""
        while True:
            with self.world.process() as process:
                turn = self._invoke(message)
            if not process.crashed:
                return turn
            self.world.note("", "a new process calls invoke(None)")
            self.restart()
            message = None

    def _saved_state(self) -> str:
        checkpoint = self.disk.get(self.config)
        values = checkpoint["channel_values"] if checkpoint else {}
        # LangGraph's own channels have names such as __start__ and branch:to:review.
        own = {key: value for key, value in values.items() if key[0] != "_" and ":" not in key}
        return textwrap.shorten(repr(own), 160)

    def _invoke(self, message: object) -> ThreadState:
        graph = self.graph
        with self.world.blame(NO_ERROR):
            durability = "sync" if graph.checkpointer else None
            state = dict(graph.invoke(message, self.config, durability=durability) or {})
        pauses = tuple(state.pop("__interrupt__", ()))
        return ThreadState(state, pauses)

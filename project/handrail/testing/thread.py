"""Runs a LangGraph graph under the explorer. A crash loses the graph and keeps its checkpoints.

`GraphDriver` builds the graph, calls it, and builds it again after a crash. `Thread` adds the
usual way to recover. A check that recovers in other ways uses the driver itself.
"""

import textwrap
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.types import Interrupt
from pydantic import BaseModel

from handrail.explore import NO_ERROR, Process, Rule, World
from handrail.testing.inline import InlineLoop, finished, running_inline
from handrail.testing.saver import CrashableSaver, SaverWrite, save_at_once
from handrail.testing.snapshots import number_ids, saved_text

_END = object()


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


def is_async(graph: Any) -> bool:
    """Whether a graph has a node, a router, a tool or a subgraph that can only be awaited."""
    parts: list[Any] = [graph]
    for part in parts:
        if isinstance(part, Pregel):
            for node in part.nodes.values():
                parts += [node.bound, *node.writers, *node.subgraphs]
            branches = getattr(getattr(part, "builder", None), "branches", {})
            parts += [branch.path for each in branches.values() for branch in each.values()]
        elif getattr(part, "func", None) is None and (
            getattr(part, "afunc", None) or getattr(part, "coroutine", None)
        ):
            return True
        else:
            parts += [*getattr(part, "steps", ()), *getattr(part, "tools_by_name", {}).values()]
    return False


class GraphDriver:
    """Holds a graph for as long as its process lives, and its checkpoints for longer.

    `build(checkpointer)` makes the graph, on first use and again after each crash or restart.
    Calls go to the thread that `config` names. The graph may be async; the driver's methods are
    not. `checkpoints` may be set to any saver, and `on_write` is handed each write to save.
    """

    def __init__(
        self, world: World, build: Callable[[InMemorySaver], object], thread_id: str = "thread-1"
    ) -> None:
        self.world = world
        self.checkpoints: Any = InMemorySaver()
        self.on_write: Callable[[SaverWrite], object] = save_at_once
        self.config = repeatable_config(thread_id)
        self._build = build
        self._graph: Any = None
        self._is_async: bool | None = None
        self.task_paths: dict[str, str] = {}

    @property
    def graph(self) -> Any:
        """The compiled graph of the current process."""
        if self._graph is None:
            with running_inline():
                self._graph = self._build(self._connect())
            if not isinstance(self._graph, Pregel):
                kind = type(self._graph).__name__
                self.world.fail(NO_ERROR, f"your code gives a {kind}, not a compiled graph")
        return self._graph

    def restart(self) -> None:
        """Drop the graph, as the end of its process would."""
        self._graph = self._is_async = None

    @contextmanager
    def process(self) -> Iterator[Process]:
        """Like `world.process()`, a block that may crash. If it does, the graph is dropped."""
        with running_inline(), self.world.process() as process:
            yield process
        if process.crashed:
            self.restart()

    def call_options(self) -> dict[str, Any]:
        """The keyword arguments for `invoke` or `stream` under which a schedule repeats."""
        return {"config": self.config, "durability": "sync" if self.graph.checkpointer else None}

    def invoke(self, message: object, **options: Any) -> Any:
        """Invoke the graph once, with `call_options()` and these."""
        with running_inline():
            if self._awaits():
                return finished(self.graph.ainvoke(message, **self._async_options(options)))
            return self.graph.invoke(message, **self.call_options() | options)

    def stream(self, message: object, **options: Any) -> Generator[Any, None, None]:
        """Stream one call. The graph stands still between two events. Close what this returns."""
        if self._awaits():
            events = _pulled(self.graph.astream(message, **self._async_options(options)))
        else:
            events = self.graph.stream(message, **self.call_options() | options)
        with closing(events):
            while True:
                with running_inline():
                    event = next(events, _END)
                if event is _END:
                    return
                yield event

    def durable_state(self) -> str:
        """For `world.merge_crashes`: all that recovery reads from the checkpoints, of every thread.

        That is the newest checkpoint and its pending writes. Older checkpoints are left out, so a
        scenario that goes back to one must add it. UUIDs are numbered in order of appearance.
        """
        return number_ids(self.saved_text())

    def saved_text(self, thread_id: str | None = None) -> str:
        """The same with its ids, for a scenario that has to number them along with others."""
        return saved_text(self.checkpoints, self.task_paths, thread_id)

    def saved_values(self) -> dict[str, Any]:
        """The state in the thread's newest checkpoint."""
        checkpoint = self._connect().get(self.config)
        values = checkpoint["channel_values"] if checkpoint else {}
        # LangGraph's own channels have names such as __start__ and branch:to:review.
        return {key: value for key, value in values.items() if key[0] != "_" and ":" not in key}

    def _connect(self) -> CrashableSaver:
        return CrashableSaver(self.world, self.checkpoints, self._write)

    def _write(self, write: SaverWrite) -> None:
        self.task_paths[write.task_id] = write.task_path
        self.on_write(write)

    def _awaits(self) -> bool:
        if self._is_async is None:
            self._is_async = is_async(self.graph)
        return self._is_async

    def _async_options(self, options: dict[str, Any]) -> dict[str, Any]:
        # With a limit of one, an entrypoint would hold the only place while it awaits its task.
        merged = self.call_options() | options
        config = {key: each for key, each in merged["config"].items() if key != "max_concurrency"}
        return merged | {"config": config}


def _pulled(events: Any) -> Generator[Any, None, None]:
    """The events of an async stream. Its loop runs only while the next one is being fetched."""
    loop = InlineLoop()

    async def fetch() -> Any:
        return await anext(events, _END)

    try:
        while (event := loop.finish(fetch())) is not _END:
            yield event
    finally:
        try:
            loop.finish(events.aclose())
        finally:
            loop.end()


@dataclass(frozen=True)
class ThreadState:
    """Where one call left a thread. It is paused if `pauses` has anything in it.

    An entrypoint's result that is no dict stands in `state` under "result".
    """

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
                # An error in building the graph is not one that `blame` is about.
                _ = self.graph
                with self.world.blame(blame):
                    result = self.invoke(message, **options)
            if not process.crashed:
                state = _as_state(result)
                pauses = tuple(state.pop("__interrupt__", ()))
                return ThreadState(state, pauses)
            self.world.note("", "a new process calls invoke(None)")
            message = None

    def _write(self, write: SaverWrite) -> None:
        super()._write(write)
        # A save is no step of the story, so it is shown beside the step that led to it.
        if not self.world.crashed:
            self.world.update_state()

    def _saved_state(self) -> str:
        return textwrap.shorten(repr(self.saved_values()), 160)


def _as_state(result: Any) -> dict[str, Any]:
    if result is None:
        return {}
    return dict(result) if isinstance(result, Mapping | BaseModel) else {"result": result}

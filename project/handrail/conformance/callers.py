"""Tools for checking code that calls the reference graph. Importing this loads that graph."""

import linecache
from collections.abc import Callable
from typing import Any

from langchain_core.runnables.config import ensure_config, merge_configs
from langgraph.checkpoint.memory import InMemorySaver

from handrail.conformance.watched import MINOR_EVENTS, WatchedEngine, WatchedStore
from handrail.engine import Engine, Event, ManualClock, Refused
from handrail.explore import World
from handrail.runner.interpreter import REFERENCE, offer_reference
from handrail.testing.thread import GraphDriver, alias, repeatable_config

offer_reference()
# LangGraph reads a node's source as it compiles. Once a check has begun, that read would be
# taken for the learner's.
linecache.getlines(str(REFERENCE))

from langgraph_migration import build_graph  # noqa: E402

__all__ = ["CallerHarness", "ReadOnlyEngine", "WatchedGraph"]

_PAUSED_THREADS: dict[tuple[str, str], InMemorySaver] = {}


def _copy_thread(thread_id: str, source: InMemorySaver, target: InMemorySaver) -> None:
    target.storage[thread_id][""] = dict(source.storage[thread_id][""])
    target.writes.update({k: dict(v) for k, v in source.writes.items() if k[0] == thread_id})
    target.blobs.update({k: v for k, v in source.blobs.items() if k[0] == thread_id})


class CallerHarness:
    """An Engine, the reference graph on it, and hooks on what the graph does to the Engine.

    A run's thread id is its run id. `parts` go to the Engine. The check itself may use `engine`
    without setting off a hook. With `notes_writes`, the graph's writes appear in the story.
    """

    disk = alias("checkpoints")
    telling = alias("notes_writes")

    def __init__(self, world: World, **parts: Any) -> None:
        self.world = world
        self.clock = ManualClock(5)
        self.store = WatchedStore()
        self.engine = Engine(store=self.store, clock=self.clock, **parts)
        self.notes_writes = False
        self.on_review: Callable[[str, Any], object] = lambda run_id, decision: None
        self.on_write: Callable[[Event], object] = lambda event: None
        self._driver = GraphDriver(
            world, lambda saver: build_graph(WatchedEngine(self.engine, self.store, self), saver)
        )

    @property
    def checkpoints(self) -> InMemorySaver:
        checkpoints: InMemorySaver = self._driver.checkpoints
        return checkpoints

    @checkpoints.setter
    def checkpoints(self, checkpoints: InMemorySaver) -> None:
        self._driver.checkpoints = checkpoints

    def graph(self) -> Any:
        """Build the graph anew, as a new process would."""
        self._driver.restart()
        return self._driver.graph

    def send(self, graph: Any, run_id: str, message: object = None, **options: Any) -> Any:
        """Invoke a run's thread, with fresh input unless there is a message."""
        message = {"run_id": run_id, "phase": "ACTIVE"} if message is None else message
        self._driver.config = repeatable_config(run_id)
        return graph.invoke(message, **self._driver.call_options() | options)

    def pause(self, graph: Any, run_id: str) -> None:
        """Give a job that is in REVIEW a new thread, paused on its request.

        Every schedule of a check begins with the same pause, so the graph runs only for the first.
        """
        key, saver = (run_id, repr(self.engine.review_request(run_id))), self.checkpoints
        if key not in _PAUSED_THREADS:
            self.send(graph, run_id)
            _copy_thread(run_id, saver, _PAUSED_THREADS.setdefault(key, InMemorySaver()))
        _copy_thread(run_id, _PAUSED_THREADS[key], saver)

    def saved_threads(self) -> dict[str, list[object]]:
        """What is saved for each thread. Any write to a thread, or its deletion, changes this."""
        threads: dict[str, list[object]] = {}
        for thread_id, namespaces in self.checkpoints.storage.items():
            for checkpoint_id in namespaces.get("", ()):
                writes = self.checkpoints.writes.get((thread_id, "", checkpoint_id), {})
                threads.setdefault(thread_id, []).append((checkpoint_id, dict(writes)))
        return threads

    def before_call(self, method: str, *arguments: Any) -> None:
        self.world.ensure_alive()
        if method == "review":
            self.on_review(*arguments)

    def after_write(self, event: Event) -> None:
        if self.notes_writes and event.kind not in MINOR_EVENTS:
            self.world.note("Engine", event.detail)
        self.on_write(event)

    def after_refusal(self, refusal: Refused) -> None:
        if self.notes_writes:
            self.world.note("Engine", f"refuses the decision ({refusal.reason})")

    def on_internal_access(self, attribute: str) -> None:
        raise AssertionError(f"the reference graph uses engine.{attribute}")

    reaches_inside = on_internal_access  # Its released name.


class ReadOnlyEngine:
    """An Engine that can only be read, so that its holder must change a job through the graph.

    `before` is called ahead of each read.
    """

    def __init__(self, engine: Engine, before: Callable[[], object] = lambda: None) -> None:
        self._engine = engine
        self._before = before

    def __getattr__(self, name: str) -> Any:
        if name not in ("load", "review_request", "history"):
            raise AttributeError(f"this Engine has load, review_request and history, not {name}")

        def read(run_id: str) -> Any:
            self._before()
            return getattr(self._engine, name)(run_id)

        return read


class WatchedGraph:
    """Wraps a graph, and calls `before(what is sent, thread id)` whenever it is about to run."""

    RESUME = "a resume"

    def __init__(self, graph: Any, before: Callable[[str, str], object]) -> None:
        self._graph = graph
        self._before = before

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._graph, name)
        if name in ("with_config", "copy"):
            return lambda *given, **named: WatchedGraph(found(*given, **named), self._before)
        if name not in ("invoke", "stream", "ainvoke", "astream"):
            return found

        def send(input: object, config: Any = None, **options: Any) -> Any:
            what = "fresh input" if isinstance(input, dict) else self.RESUME if input else "None"
            merged = ensure_config(merge_configs(self._graph.config, config))
            self._before(what, merged["configurable"].get("thread_id", ""))
            return found(input, config, **options)

        return send

"""A stage for checking code that calls the reference graph. rig.py checks the graph itself."""

import linecache
from collections.abc import Callable
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver

from handrail.conformance.watched import WatchedEngine, WatchedStore
from handrail.engine import Engine, Event, ManualClock, Refused
from handrail.explore import World
from handrail.runner.interpreter import REFERENCE, offer_reference
from handrail.testing.thread import CrashableSaver, repeatable_config

offer_reference()
# LangGraph reads a node's source as it compiles. Once a check has begun, that read would be
# taken for the learner's.
linecache.getlines(str(REFERENCE))

from langgraph_migration import build_graph  # noqa: E402

_UNTOLD = ("step_paid", "call_marked")


class Stage:
    """An Engine, the graph's checkpoints, and hooks on what the graph does to the Engine.

    A run's thread id is its run id. `engine` is the check's own, and no hook hears of its use.
    """

    def __init__(self, world: World, **parts: Any) -> None:
        self.world = world
        self.clock = ManualClock(5)
        self.store = WatchedStore()
        self.engine = Engine(store=self.store, clock=self.clock, **parts)
        self.disk = InMemorySaver()
        self.telling = False
        self.on_review: Callable[[str, Any], object] = lambda run_id, decision: None
        self.on_write: Callable[[Event], object] = lambda event: None

    def graph(self) -> Any:
        engine = WatchedEngine(self.engine, self.store, self)
        return build_graph(engine, CrashableSaver(self.world, self.disk))

    def send(self, graph: Any, run_id: str, message: object = None, **how: Any) -> Any:
        """Invoke a run's thread, with fresh input unless there is a message."""
        message = {"run_id": run_id, "phase": "ACTIVE"} if message is None else message
        return graph.invoke(message, repeatable_config(run_id), durability="sync", **how)

    def before_call(self, method: str, *arguments: Any) -> None:
        self.world.ensure_alive()
        if method == "review":
            self.on_review(*arguments)

    def after_write(self, event: Event) -> None:
        if self.telling and event.kind not in _UNTOLD:
            self.world.note("Engine", event.detail)
        self.on_write(event)

    def after_refusal(self, refusal: Refused) -> None:
        if self.telling:
            self.world.note("Engine", f"refuses the decision ({refusal.reason})")

    def reaches_inside(self, attribute: str) -> None:
        raise AssertionError(f"the reference graph uses engine.{attribute}")


class Reader:
    """An Engine that can only be read. Whoever holds one must change a job through the graph."""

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


class Told:
    """A graph that says what it is sent before it runs. All else is the graph's own."""

    def __init__(self, graph: Any, before: Callable[[str, str], object]) -> None:
        self._graph = graph
        self._before = before

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._graph, name)
        if name not in ("invoke", "stream"):
            return found

        def send(input: object, config: Any = None, **how: Any) -> Any:
            what = "fresh input" if isinstance(input, dict) else "a resume" if input else "None"
            self._before(what, (config or {}).get("configurable", {}).get("thread_id"))
            return found(input, config, **how)

        return send

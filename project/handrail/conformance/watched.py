"""The Engine that a graph under test is given. It reports all that the graph does with it."""

from collections.abc import Callable
from typing import Any, Protocol

from handrail.engine import Engine, Event, Job, Refused, Store

# Writes that a story leaves out, to stay short.
MINOR_EVENTS = ("step_paid", "call_marked")


class EngineWatcher(Protocol):
    """Receives the reports of a WatchedEngine. It may raise, to stop the graph there."""

    def before_call(self, method: str, *arguments: object) -> None: ...
    def after_write(self, event: Event) -> None: ...
    def after_refusal(self, refusal: Refused) -> None: ...
    def on_internal_access(self, attribute: str) -> None: ...


class WatchedStore(Store):
    """A store that passes the event of each successful commit to `on_commit`, if that is set."""

    on_commit: Callable[[Event], None] | None = None

    def commit(self, job: Job, event: Event) -> bool:
        saved = super().commit(job, event)
        if saved and self.on_commit is not None:
            self.on_commit(event)
        return saved


class WatchedEngine(Engine):
    """Passes each public call on to a real Engine, and reports it to a watcher."""

    def __init__(self, engine: Engine, store: WatchedStore, watcher: EngineWatcher) -> None:
        self.__engine = engine
        self.__store = store
        self.__watcher = watcher

    def __getattr__(self, name: str) -> Any:
        if name in ("store", "planner", "tools", "clock"):
            self.__watcher.on_internal_access(name)
        if name in ("budget", "reviewers"):
            return getattr(self.__engine, name)
        raise AttributeError(f"'Engine' object has no attribute {name!r}")

    def start(self, run_id: str, question: str) -> Job:
        return self.__job("start", run_id, question)

    def load(self, run_id: str) -> Job:
        return self.__job("load", run_id)

    def plan(self, run_id: str) -> Job:
        return self.__job("plan", run_id)

    def invoke(self, run_id: str) -> Job:
        return self.__job("invoke", run_id)

    def revise(self, run_id: str, text: str) -> Job:
        return self.__job("revise", run_id, text)

    def finalize(self, run_id: str) -> Job:
        return self.__job("finalize", run_id)

    def review(self, run_id: str, decision: object) -> Job:
        try:
            return self.__job("review", run_id, decision)
        except Refused as refusal:
            self.__watcher.after_refusal(refusal)
            raise

    def review_request(self, run_id: str) -> dict[str, Any]:
        self.__watcher.before_call("review_request", run_id)
        return self.__engine.review_request(run_id)

    def history(self, run_id: str) -> tuple[Event, ...]:
        self.__watcher.before_call("history", run_id)
        return self.__engine.history(run_id)

    def __job(self, method: str, *arguments: object) -> Job:
        self.__watcher.before_call(method, *arguments)
        self.__store.on_commit = self.__watcher.after_write
        try:
            job: Job = getattr(self.__engine, method)(*arguments)
        finally:
            self.__store.on_commit = None
        return job

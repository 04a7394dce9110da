"""The Engine that a graph under test is given. It reports all that the graph does with it."""

from collections.abc import Callable
from typing import Any, Protocol

from handrail.engine import Engine, Event, Job, Refused, Store

# Writes that a story leaves out, to stay short.
MINOR_EVENTS = ("step_paid", "call_marked")
_INTERNALS = ("store", "planner", "tools", "clock")


class EngineWatcher(Protocol):
    """Receives the reports of a WatchedEngine. It may raise, to stop the graph there."""

    def before_call(self, method: str, *arguments: object) -> None: ...
    def after_write(self, event: Event) -> None: ...
    def after_refusal(self, refusal: Refused) -> None: ...
    def on_internal_access(self, attribute: str) -> None: ...


class WatchedStore(Store):
    """A store that passes the event of each successful commit to `on_commit`, if that is set.

    It answers as a Store in RAM does, but keeps only a list of `writes`: each event, with the job
    as that left it. A check makes hundreds of stores, and SQLite took a fifth of its time.
    """

    def __init__(self) -> None:
        self.path = ":memory:"
        self.writes: list[tuple[Job, Event]] = []
        self.on_commit: Callable[[Event], None] | None = None

    def load(self, run_id: str) -> Job | None:
        return next((job for job, _ in reversed(self.writes) if job.run_id == run_id), None)

    def history(self, run_id: str) -> tuple[Event, ...]:
        return tuple(event for job, event in self.writes if job.run_id == run_id)

    def events_of_kind(self, run_id: str, kind: str) -> tuple[Event, ...]:
        return tuple(event for event in self.history(run_id) if event.kind == kind)

    def run_ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(job.run_id for job, _ in self.writes))

    def commit(self, job: Job, event: Event) -> bool:
        saved = self.load(job.run_id)
        if job.version - 1 != (saved.version if saved else 0):
            return False
        self.writes.append((job, event))
        if self.on_commit is not None:
            self.on_commit(event)
        return True

    def note(self, job: Job, event: Event) -> bool:
        saved = self.load(job.run_id)
        if saved is None or saved.version != job.version:
            return False
        self.writes.append((saved, event))
        return True

    def verify(self) -> None:
        """There is no file that could be damaged."""

    def close(self) -> None:
        """There is no file to close."""


class WatchedEngine(Engine):
    """Passes each public call on to a real Engine, and reports it to a watcher."""

    def __init__(self, engine: Engine, store: WatchedStore, watcher: EngineWatcher) -> None:
        self.__engine = engine
        self.__store = store
        self.__watcher = watcher

    def __getattr__(self, name: str) -> Any:
        if name in _INTERNALS:
            self.__watcher.on_internal_access(name)
        if name in ("budget", "reviewers"):
            return getattr(self.__engine, name)
        raise AttributeError(f"'Engine' object has no attribute {name!r}")

    def __setattr__(self, name: str, value: object) -> None:
        if name in _INTERNALS:
            self.__watcher.on_internal_access(name)
        super().__setattr__(name, value)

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

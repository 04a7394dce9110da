"""The checks that the open pages have asked for. A slow one holds up no other exercise."""

import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from handrail.course.catalogue import Exercise
from handrail.course.errors import UsageError
from handrail.course.workspace import Workspace
from handrail.runner.background import BackgroundRunner
from handrail.runner.verdict import Status, Verdict

# Each runner keeps worker processes, and one that has imported LangGraph is large.
MOST_AT_ONCE = 4

# Any other verdict may be the machine's fault and not the file's, so the check is run again.
_REUSABLE = (Status.PASSED, Status.FAILED)


@dataclass(frozen=True)
class _Started:
    source: bytes
    runner: BackgroundRunner
    verdict: Future[Verdict]


class Checks:
    """The latest check of each exercise, running or done. Any thread may call its methods."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._runners: list[BackgroundRunner] = []
        self._latest: dict[str, _Started] = {}
        self._closed = False

    def find(self, exercise: Exercise, source: bytes | None) -> Future[Verdict] | None:
        """The check of this very source, if there is one. That of any other version is ended."""
        with self._lock:
            return self._find(exercise, source)

    def start(self, exercise: Exercise, source: bytes) -> Future[Verdict] | None:
        """Check `source`, unless that has begun already. None while every runner is busy."""
        with self._lock:
            if found := self._find(exercise, source):
                return found
            if (runner := self._idle_runner()) is None:
                return None
            future = runner.start(exercise.check(source))
            self._latest[exercise.name] = _Started(source, runner, future)
        future.add_done_callback(partial(self._record_unwatched, exercise, source))
        return future

    def take(self, exercise: Exercise, source: bytes, future: Future[Verdict]) -> Verdict:
        """Record the verdict of a finished check and return it, for a page that will show it."""
        if future.exception() or future.result().status not in _REUSABLE:
            with self._lock:
                started = self._latest.get(exercise.name)
                if started is not None and started.verdict is future:
                    del self._latest[exercise.name]
        self._record(exercise, source, future.result())
        return future.result()

    def close(self) -> None:
        """End every check, and refuse new ones."""
        with self._lock:
            self._closed = True
            for runner in self._runners:
                runner.close()

    def _find(self, exercise: Exercise, source: bytes | None) -> Future[Verdict] | None:
        started = self._latest.get(exercise.name)
        if started is None:
            return None
        if started.source == source:
            return started.verdict
        del self._latest[exercise.name]
        if not started.verdict.done():
            started.runner.cancel()
        return None

    def _idle_runner(self) -> BackgroundRunner | None:
        busy = [each.runner for each in self._latest.values() if not each.verdict.done()]
        if len(busy) == len(self._runners) < MOST_AT_ONCE and not self._closed:
            self._runners.append(BackgroundRunner())
        return next((runner for runner in self._runners if runner not in busy), None)

    def _record(self, exercise: Exercise, source: bytes, verdict: Verdict) -> None:
        # The terminal may have recorded a newer version's result meanwhile.
        if self._workspace.source(exercise) == source:
            self._workspace.progress.record(exercise.name, source, verdict.status)

    def _record_unwatched(self, exercise: Exercise, source: bytes, future: Future[Verdict]) -> None:
        """Keep a result even if its page was closed. If not, `take` reports any error."""
        if not future.cancelled() and not future.exception():
            with suppress(UsageError, OSError):
                self._record(exercise, source, future.result())

"""One warm runner for all pages. A newer save of a file ends the check of the older one."""

import threading

from handrail.course.catalogue import Exercise
from handrail.course.workspace import Workspace
from handrail.runner.command import Runner
from handrail.runner.verdict import Status, Verdict

# Any other verdict may come from the machine and not the file, so it is worth another try.
_LASTING = (Status.PASSED, Status.FAILED)


class Checks:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._runner = Runner()
        self._turn = threading.Lock()
        self._guard = threading.Lock()
        self._running: tuple[str, bytes] | None = None
        self._latest: dict[str, tuple[bytes, Verdict]] = {}

    def verdict(self, exercise: Exercise, source: bytes) -> Verdict | None:
        """Records it as `handrail check` does. None if the file was saved again meanwhile."""
        with self._guard:
            if self._running and self._running[0] == exercise.name and self._running[1] != source:
                self._cancel()
        with self._turn:
            if self._workspace.source(exercise) != source:
                return None
            checked, verdict = self._latest.get(exercise.name, (None, None))
            if checked != source or verdict is None or verdict.status not in _LASTING:
                verdict = self._run(exercise, source)
            if verdict is not None:
                self._latest[exercise.name] = (source, verdict)
                self._workspace.progress.record(exercise.name, source, verdict.status)
            return verdict

    def close(self) -> None:
        with self._guard:
            self._cancel()
        with self._turn:
            self._runner.close()

    def _run(self, exercise: Exercise, source: bytes) -> Verdict | None:
        task = exercise.check(source)
        with self._guard:
            self._running = (exercise.name, source)
        verdict = self._runner.run(task)
        with self._guard:
            cancelled, self._running = self._running is None, None
        if cancelled:
            self._runner.close()
            self._runner = Runner()
        return None if cancelled else verdict

    def _cancel(self) -> None:
        if self._running:
            self._running = None
            self._runner.cancel()

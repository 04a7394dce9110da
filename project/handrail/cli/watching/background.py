"""Runs one check at a time on another thread. Starting a new one abandons the old."""

import queue
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace

from handrail.course.catalogue import Exercise, Needs
from handrail.course.files import read_text
from handrail.runner.runner import Runner
from handrail.runner.tasks import Check
from handrail.runner.verdict import Status, Verdict


@dataclass(frozen=True)
class Answer:
    """One that is not `final` covers a single fault, and the full check is still running."""

    exercise: Exercise
    source: bytes
    verdict: Verdict
    final: bool


class Background:
    def __init__(self, make_runner: Callable[[], Runner] = Runner) -> None:
        self._make_runner = make_runner
        # Cancelling costs a runner its worker, and LangGraph is slow to import. Hence a spare.
        self._runner, self._spare = make_runner(), make_runner()
        self._answers: queue.SimpleQueue[Answer] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None
        self._closers: list[threading.Thread] = []

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def warm(self, exercise: Exercise) -> None:
        self._runner.warm(exercise.needs is Needs.GRAPH)

    def start(self, exercise: Exercise, source: bytes) -> None:
        self.abandon()
        full = exercise.check(source)
        stages = [replace(full, faults=1), full] if _has_first_look(exercise) else [full]
        arguments = (self._runner, self._answers, exercise, stages)
        self._thread = threading.Thread(target=_run, args=arguments)
        self._thread.start()

    def answer(self) -> Answer | None:
        """The next answer of the latest check, if one has come."""
        if self._answers.empty():
            return None
        answer = self._answers.get()
        if answer.final:
            self._thread = None
        else:
            self._spare.warm(needs_graph=True)
        return answer

    def abandon(self) -> None:
        if self._thread is None:
            return
        self._runner.cancel()
        closer = threading.Thread(target=_close_after, args=(self._thread, self._runner))
        closer.start()
        self._closers = [*filter(threading.Thread.is_alive, self._closers), closer]
        self._runner, self._spare = self._spare, self._make_runner()
        # The old thread keeps the old queue, so nothing that it still says is heard.
        self._thread, self._answers = None, queue.SimpleQueue()

    def close(self) -> None:
        self.abandon()
        self._runner.close()
        self._spare.close()
        for closer in self._closers:
            closer.join()


def _has_first_look(exercise: Exercise) -> bool:
    """A graph's full check takes seconds, unless it stops at one fault by itself."""
    if exercise.needs is not Needs.GRAPH:
        return False
    return not re.search(
        r"^FAULTS = [01]\b", read_text(exercise.folder / "checks.py"), re.MULTILINE
    )


def _run(
    runner: Runner, answers: queue.SimpleQueue[Answer], exercise: Exercise, stages: list[Check]
) -> None:
    for check in stages:
        try:
            verdict = runner.run(check)
        except OSError as error:
            verdict = Verdict(Status.ERROR, f"the check could not start: {error}. Save again.")
        # More faults cannot mend a file that does not load, or a run that does not end.
        final = check is stages[-1] or verdict.status not in (Status.PASSED, Status.FAILED)
        answers.put(Answer(exercise, check.source, verdict, final))
        if final:
            return


def _close_after(thread: threading.Thread, runner: Runner) -> None:
    thread.join()
    runner.close()

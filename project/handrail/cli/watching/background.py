"""Runs one check at a time on another thread. Starting a new one abandons the old."""

import queue
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from handrail.course.catalogue import Exercise, Needs
from handrail.runner.command import Runner
from handrail.runner.tasks import Check
from handrail.runner.verdict import Status, Verdict, decode_verdict


@dataclass(frozen=True)
class Answer:
    """One that is not `final` covers a single fault, and the full check is still running."""

    exercise: Exercise
    source: bytes
    verdict: Verdict
    final: bool


class Background:
    def __init__(self, make_runner: Callable[[], Runner] = lambda: Runner(parallel=True)) -> None:
        self._make_runner = make_runner
        # Cancelling costs a runner its worker, and LangGraph is slow to import. Hence a spare.
        self._runner, self._spare = make_runner(), make_runner()
        self._answers: queue.SimpleQueue[Answer] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None
        self._closers: list[threading.Thread] = []
        self._folder = tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True)
        self._look_files = (str(Path(self._folder.name, str(number))) for number in count())
        self._awaited_look: tuple[Exercise, Check] | None = None

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def warm(self, exercise: Exercise) -> None:
        self._runner.warm(exercise.needs is Needs.GRAPH)

    def start(self, exercise: Exercise, source: bytes) -> None:
        self.abandon()
        check = exercise.check(source)
        # A graph's full check takes seconds, so it says how the first fault went on its way.
        if exercise.needs is Needs.GRAPH:
            check = replace(check, first_look=next(self._look_files))
            self._awaited_look = (exercise, check)
        arguments = (self._runner, self._answers, exercise, check)
        self._thread = threading.Thread(target=_run, args=arguments)
        self._thread.start()

    def answer(self) -> Answer | None:
        """The next answer of the latest check, if one has come."""
        if look := self._first_look():
            self._spare.warm(needs_graph=True)
            return look
        if self._answers.empty():
            return None
        self._thread = self._awaited_look = None
        return self._answers.get()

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
        self._awaited_look = None

    def close(self) -> None:
        self.abandon()
        self._runner.close()
        self._spare.close()
        for closer in self._closers:
            closer.join()
        self._folder.cleanup()

    def _first_look(self) -> Answer | None:
        if self._awaited_look is None:
            return None
        exercise, check = self._awaited_look
        try:
            verdict = decode_verdict(Path(str(check.first_look)).read_bytes())
        except OSError:
            return None
        self._awaited_look = None
        return Answer(exercise, check.source, verdict, final=False)


def _run(
    runner: Runner, answers: queue.SimpleQueue[Answer], exercise: Exercise, check: Check
) -> None:
    try:
        verdict = runner.run(check)
    except OSError as error:
        verdict = Verdict(Status.ERROR, f"the check could not start: {error}. Save again.")
    answers.put(Answer(exercise, check.source, verdict, final=True))


def _close_after(thread: threading.Thread, runner: Runner) -> None:
    thread.join()
    runner.close()

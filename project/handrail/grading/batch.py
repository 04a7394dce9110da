"""Runs many checks on all cores, holding only as many in memory as are running."""

import os
import queue
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import islice
from typing import Self, TypeVar

from handrail.grading.sandbox import Sandbox
from handrail.runner.command import Runner
from handrail.runner.tasks import Check
from handrail.runner.verdict import Status, Verdict

T = TypeVar("T")

# The runner's words for a process that something outside the check has ended.
_CUT_SHORT = ("was ended before it answered", "was killed by signal 9")


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def may_be_the_machine(verdict: Verdict) -> bool:
    """True of a verdict that load, a suspended laptop or a lack of memory could have caused."""
    if verdict.status is Status.ERROR:
        return any(words in verdict.message for words in _CUT_SHORT)
    return verdict.status is Status.TIMEOUT


def with_patience(check: Check) -> Check:
    """Twice the time on the clock. Processor time does not depend on who else is running."""
    return replace(check, limits=replace(check.limits, wall=check.limits.wall * 2))


class Batch:
    """A warm worker for each job. `deadline` is a time.monotonic() at which to give up."""

    def __init__(self, sandbox: Sandbox | None, jobs: int, deadline: float | None = None) -> None:
        self._sandbox = sandbox
        self._deadline = deadline
        self._jobs = jobs
        prefixes = [sandbox.command, sandbox.command_with_reference] if sandbox else [()]
        # A runner starts no process until it has a check, and the last one used is the warmest.
        self._runners: list[Runner] = []
        self._idle = {prefix: queue.LifoQueue[Runner]() for prefix in prefixes}
        for prefix in prefixes * jobs:
            self._runners.append(Runner(prefix=prefix, sandboxed=bool(sandbox)))
            self._idle[prefix].put(self._runners[-1])
        self._pool = ThreadPoolExecutor(jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for runner in self._runners:
            runner.close()

    def run(self, checks: Iterable[tuple[T, Check]]) -> Iterator[tuple[T, Verdict]]:
        """Each verdict as it comes, with the label that its check came with."""
        waiting = iter(checks)
        running: dict[Future[Verdict], T] = {}
        while (left := self._time_left()) is None or left > 0:
            for label, check in islice(waiting, 2 * self._jobs - len(running)):
                running[self._pool.submit(self._one, check)] = label
            if not running:
                return
            for future in wait(running, left, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

    def _time_left(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()

    def _one(self, check: Check) -> Verdict:
        idle = self._idle[self._sandbox.prefix(check) if self._sandbox else ()]
        runner = idle.get()
        try:
            return runner.run(self._sandbox.locate(check) if self._sandbox else check)
        finally:
            idle.put(runner)

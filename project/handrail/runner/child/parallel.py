"""Inside the child: lets idle cores run some of the schedules.

The search takes the waiting schedules from the front. Forks of the child take them from the back,
so they begin with the unusual inputs, which are the longest runs. They report the runs that broke
no rule, and the child skips those and runs all the others itself. It never waits for a fork and
takes no failure from one, so every story and every limit that a learner meets comes from the child.
"""

import json
import os
import signal
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any, BinaryIO

from handrail.explore.schedule import Choice, ChoiceKind, Schedule
from handrail.explore.search import RunSchedule
from handrail.explore.world import World
from handrail.runner.child.limits import Confinement

# A fork copies pages as it goes, which fewer seconds of work than this do not earn back.
WORTH_SHARING = 0.04


class ParallelRuns:
    """Shares schedules with `count` forks. `seconds` is the processor time of the runs they did.

    `run_each` and `look_ahead` are for `explore`. Forks outlive a round, so call `close` after it.
    """

    def __init__(self, count: int, confinement: Confinement) -> None:
        self.seconds = 0.0
        self._count = count
        self._confinement = confinement
        self._own_runs, self._own_seconds = 0, 0.0
        self._forks = ExitStack()
        # Each fork's report, and how many of its bytes have been read.
        self._reports: dict[BinaryIO, int] = {}
        self._passed: dict[Schedule, list[Any]] = {}
        self._later: Sequence[Schedule] = ()
        # The schedules that no fork has been given, in the order in which the search needs them.
        self._unshared: dict[Schedule, None] = {}
        self._shared: set[Schedule] = set()
        # Those that the present forks were given, and that no process has run yet.
        self._pending: set[Schedule] = set()

    def look_ahead(self, later: Sequence[Schedule]) -> None:
        self._later = later

    def run_each(self, run: RunSchedule, schedules: Sequence[Schedule]) -> Iterator[World]:
        waiting = (*schedules, *self._later)
        self._unshared = dict.fromkeys(each for each in waiting if each not in self._shared)
        for schedule in schedules:
            self._read_results()
            self._unshared.pop(schedule, None)
            self._pending.discard(schedule)
            if not self._pending:
                self.close()
                if self._worth_sharing(len(self._unshared)):
                    self._start(run)
            yield self._result_from_fork(schedule) or self._run(run, schedule)

    def close(self) -> None:
        """End the forks, and remove their folders."""
        self._reports = {}
        self._forks.close()

    def _worth_sharing(self, left: int) -> bool:
        return left > 1 and left * self._own_seconds > WORTH_SHARING * self._own_runs

    def _run(self, run: RunSchedule, schedule: Schedule) -> World:
        started = time.process_time()
        world = run(schedule)
        self._own_runs += 1
        self._own_seconds += time.process_time() - started
        return world

    def _result_from_fork(self, schedule: Schedule) -> World | None:
        if schedule not in self._passed:
            return None
        choices, exercised, seconds = self._passed.pop(schedule)
        world = World(schedule)
        world.choices = [
            Choice(name, size, ChoiceKind(kind), *rest) for name, size, kind, *rest in choices
        ]
        world.exercised = set(exercised)
        self.seconds += seconds
        return world

    def _read_results(self) -> None:
        for report, read in self._reports.items():
            unread = os.pread(report.fileno(), os.fstat(report.fileno()).st_size - read, read)
            *lines, unfinished = unread.split(b"\n")
            self._reports[report] += len(unread) - len(unfinished)
            for schedule, found in map(json.loads, lines):
                self._pending.discard(tuple(schedule))
                if found is not None:
                    self._passed[tuple(schedule)] = found

    def _start(self, run: RunSchedule) -> None:
        schedules = list(reversed(self._unshared))
        self._unshared, self._pending = {}, set(schedules)
        self._shared |= self._pending
        keep = self._forks.enter_context
        # If the system has no process to spare, the child does the work alone.
        with suppress(OSError):
            # Code may keep files in its folder, so no two processes share one.
            if os.listdir():
                return
            counter = keep(tempfile.TemporaryFile(dir=os.getcwd()))  # noqa: SIM115
            for _ in range(self._count):
                folder = keep(tempfile.TemporaryDirectory(dir=os.getcwd()))
                # A pipe would fill during one long run of the child's, and stop the fork.
                report = keep(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
                if (pid := self._confinement.fork()) == 0:
                    try:
                        self._run_in_fork(run, _in_turns(schedules, counter), folder, report)
                    finally:
                        os.kill(os.getpid(), signal.SIGKILL)
                self._forks.callback(_kill, pid)
                self._reports[report] = 0

    def _run_in_fork(
        self, run: RunSchedule, schedules: Iterator[Schedule], folder: str, report: BinaryIO
    ) -> None:
        os.chdir(folder)
        # It is killed in the middle of a run, and what that run made must go with its folder.
        tempfile.tempdir = folder
        for schedule in schedules:
            started = time.process_time()
            world = run(schedule)
            if os.listdir() or self._confinement.reached_memory_cap():
                return
            found = None
            if world.story is None and world.misfit is None:
                choices = [list(vars(each).values()) for each in world.choices]
                found = (choices, list(world.exercised), time.process_time() - started)
            report.write(json.dumps((schedule, found)).encode("ascii") + b"\n")
            report.flush()


def _in_turns(schedules: Sequence[Schedule], counter: BinaryIO) -> Iterator[Schedule]:
    """Each schedule that no other fork has taken. They count by the file position they share."""
    while (taken := os.lseek(counter.fileno(), 1, os.SEEK_CUR)) <= len(schedules):
        yield schedules[taken - 1]


def _kill(pid: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

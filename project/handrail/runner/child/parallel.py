"""Inside the child: lets idle cores run some of the schedules.

The search takes each round of schedules from the front. Forks of the child take it from the back,
and report only the runs that broke no rule. The child skips those and runs all the others itself.
It never waits for a fork and takes no failure from one, so every story and every limit that a
learner meets comes from the child itself.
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

# A fork copies pages as it goes, which a round of fewer seconds than this does not earn back.
WORTH_SHARING = 0.06


class ParallelRuns:
    """Shares schedules with `count` forks. `seconds` is the processor time of the runs they did."""

    def __init__(self, count: int, confinement: Confinement) -> None:
        self.seconds = 0.0
        self._count = count
        self._confinement = confinement
        self._own_runs, self._own_seconds = 0, 0.0
        # Each fork's report, and how many of its bytes have been read.
        self._reports: dict[BinaryIO, int] = {}
        self._passed: dict[Schedule, list[Any]] = {}

    def run_each(self, run: RunSchedule, schedules: Sequence[Schedule]) -> Iterator[World]:
        self._reports, self._passed = {}, {}
        with ExitStack() as cleanup:
            for done, schedule in enumerate(schedules):
                if not self._reports and self._worth_sharing(len(schedules) - done):
                    self._start(run, schedules[:done:-1], cleanup)
                self._read_results()
                yield self._result_from_fork(schedule) or self._run(run, schedule)

    def _worth_sharing(self, left: int) -> bool:
        return left > 2 and left * self._own_seconds > WORTH_SHARING * self._own_runs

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
        world.choices = [Choice(**each | {"kind": ChoiceKind(each["kind"])}) for each in choices]
        world.exercised = set(exercised)
        self.seconds += seconds
        return world

    def _read_results(self) -> None:
        for report, read in self._reports.items():
            unread = os.pread(report.fileno(), os.fstat(report.fileno()).st_size - read, read)
            *lines, unfinished = unread.split(b"\n")
            self._reports[report] += len(unread) - len(unfinished)
            for schedule, *found in map(json.loads, lines):
                self._passed[tuple(schedule)] = found

    def _start(self, run: RunSchedule, schedules: Sequence[Schedule], cleanup: ExitStack) -> None:
        # If the system has no process to spare, the child does the work alone.
        with suppress(OSError):
            # Code may keep files in its folder, so no two processes share one.
            if os.listdir():
                return
            for number in range(self._count):
                folder = cleanup.enter_context(tempfile.TemporaryDirectory(dir=os.getcwd()))
                # A pipe would fill during one long run of the child's, and stop the fork.
                report = cleanup.enter_context(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
                if (pid := self._confinement.fork()) == 0:
                    try:
                        self._run_in_fork(run, schedules[number :: self._count], folder, report)
                    finally:
                        os.kill(os.getpid(), signal.SIGKILL)
                cleanup.callback(_kill, pid)
                self._reports[report] = 0

    def _run_in_fork(
        self, run: RunSchedule, schedules: Sequence[Schedule], folder: str, report: BinaryIO
    ) -> None:
        os.chdir(folder)
        # It is killed in the middle of a run, and what that run made must go with its folder.
        tempfile.tempdir = folder
        for schedule in schedules:
            started = time.process_time()
            world = run(schedule)
            if os.listdir() or self._confinement.reached_memory_cap():
                return
            if world.story is None and world.misfit is None:
                choices = [vars(each) for each in world.choices]
                found = (schedule, choices, list(world.exercised), time.process_time() - started)
                report.write(json.dumps(found).encode("ascii") + b"\n")
                report.flush()


def _kill(pid: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

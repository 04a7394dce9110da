"""The limits that a child puts on itself, and the message for a learner who meets each one."""

import builtins
import faulthandler
import io
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from handrail.runner.guard import block_sockets, tracing_off
from handrail.runner.tasks import Task
from handrail.runner.verdict import Flag, Status, Verdict

if sys.platform != "win32":
    import resource

RECURSION_LIMIT = 10_000
LARGEST_FILE = 256 << 20
HEADROOM = 128 << 20
SECONDS_BETWEEN_LOOKS = 0.004
RESIDENT, DATA = 1, 5  # Columns of /proc/self/statm.
MEMORY_ADVICE = "Look for something that grows without end."


class Confinement:
    """Limits this process's time, memory, output, input and network. `finish` sends a verdict.

    The caps on memory need Linux, and those on processor time and file size need POSIX.
    """

    def __init__(
        self, task: Task, pipe: int, finish: Callable[[Verdict], NoReturn], debug: bool
    ) -> None:
        self.debug = debug
        self._task = task
        self._pipe = pipe
        self._finish = finish
        self._output = _Output(task.limits.output_mb << 20, self._stop_for_output)
        self._memory = MemoryCap(task.limits.memory_mb)
        self._wall_timer_set = float("-inf")

    def begin(self) -> None:
        tracing_off()
        block_sockets()
        # Checks try sizes past 1,000, and right code may recurse once for each item.
        sys.setrecursionlimit(RECURSION_LIMIT)
        # Compiled files must not appear in the course's folders.
        sys.dont_write_bytecode = True
        vars(builtins).update(exit=sys.exit, quit=sys.exit)
        vars(os).update(_exit=self._refusal("tried to exit the program", "Return a value instead."))
        if self.debug:
            for stream in (sys.stdout, sys.stderr):
                assert isinstance(stream, io.TextIOWrapper)
                stream.reconfigure(line_buffering=True)
            return
        self._replace_streams()
        faulthandler.enable(self._pipe)
        if sys.platform != "win32":
            # The signal kills the process, even inside C code, after its stack has been dumped.
            faulthandler.register(signal.SIGPROF, self._pipe, chain=True)
        self._memory.apply(self._stop_for_memory)
        cap_files()

    def next_run(self) -> None:
        """Give the next schedule its own allowance of time and output."""
        if self.debug:
            return
        limits = self._task.limits
        self._output.written = 0
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, limits.cpu)
        # Setting this timer starts a thread, which costs more than most schedules do.
        if time.monotonic() - self._wall_timer_set > 0.1:
            self._wall_timer_set = time.monotonic()
            faulthandler.dump_traceback_later(limits.wall, exit=True, file=self._pipe)

    def fork(self) -> int:
        """Fork a process that has the same limits, and cannot write to the verdict's pipe."""
        # The timer's thread would not be copied, and the fork would wait for it for ever.
        faulthandler.cancel_dump_traceback_later()
        self._wall_timer_set = float("-inf")
        if (pid := os.fork()) == 0:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._pipe)
        return pid

    def forbid_reference(self, exercise: Path) -> None:
        """Fail code that imports or opens one of the course's own solutions."""
        answers = tuple(str(exercise / name) for name in ("solution", "alternatives", "mistakes"))

        def watch(event: str, arguments: tuple[Any, ...]) -> None:
            if event in ("import", "open"):
                name = str(arguments[0])
                if "langgraph_migration" in os.path.basename(name) or name.startswith(answers):
                    what = "uses the reference solution"
                    self.stop(Status.FAILED, what, "Write your own.", Flag.REFERENCE)

        sys.addaudithook(watch)

    def reached_memory_cap(self) -> bool:
        return self._memory.reached()

    def release_memory_cap(self) -> None:
        self._memory.release()

    def stop(self, status: Status, what: str, advice: str, flag: Flag | None = None) -> NoReturn:
        """End the check from inside the learner's code, and name the line that it is on."""
        frame = self._learners_frame()
        at = f" at {self._task.filename}:{frame.f_lineno}" if frame else ""
        self._finish(Verdict(status, f"your code {what}{at}. {advice}", flag=flag))

    def _learners_frame(self) -> FrameType | None:
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame.f_code.co_filename != self._task.filename:
            frame = frame.f_back
        return frame

    def _refusal(self, what: str, advice: str) -> Callable[..., NoReturn]:
        return lambda *_, **__: self.stop(Status.ERROR, what, advice)

    def _stop_for_output(self) -> NoReturn:
        what = f"printed more than {self._task.limits.output_mb} MB of output in one run"
        self.stop(Status.ERROR, what, "Look for a print in an endless loop.")

    def _stop_for_memory(self) -> None:
        # Outside the learner's code there is no line to name. The check's end looks once more.
        if self._learners_frame():
            self._memory.release()
            what = f"asked for more than {self._task.limits.memory_mb} MB of memory"
            self.stop(Status.ERROR, what, MEMORY_ADVICE)

    def _replace_streams(self) -> None:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        no_input = self._refusal("waits for input()", "Nobody is typing during a check.")
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_Input(no_input)), "utf-8")
        sys.stdout = sys.stderr = io.TextIOWrapper(
            self._output, "utf-8", errors="backslashreplace", write_through=True
        )
        sys.breakpointhook = self._refusal(
            "calls breakpoint()", "It works under: handrail check NAME --schedule 0 --debug"
        )


class _Input(io.RawIOBase):
    """Stands in for standard input, and ends the check at the first read."""

    def __init__(self, on_read: Callable[[], NoReturn]) -> None:
        self._on_read = on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: object) -> NoReturn:
        self._on_read()


class _Output(io.BytesIO):
    """Counts what is printed, and keeps none of it."""

    def __init__(self, most: int, on_excess: Callable[[], NoReturn]) -> None:
        self.written = 0
        self._most = most
        self._on_excess = on_excess

    def write(self, data: Any) -> int:
        self.written += len(data)
        if self.written > self._most:
            self._on_excess()
        return len(data)


def cap_files() -> None:
    if sys.platform != "win32":
        _set_soft_limit(resource.RLIMIT_FSIZE, LARGEST_FILE)


class MemoryCap:
    """Lets this process grow by so many megabytes. HEADROOM further on, an allocation fails.

    A Python whose memory is full of small objects cannot even raise MemoryError properly. So a
    timer looks for the excess, while there is still room to say where the code is.
    """

    def __init__(self, megabytes: int) -> None:
        self._allowance = megabytes << 20
        self._most: int | None = None

    def apply(self, on_excess: Callable[[], None]) -> None:
        if sys.platform == "linux":
            # Kept open, so that a check that watches for opened files never sees the timer.
            self._statm = os.open("/proc/self/statm", os.O_RDONLY)
            self._peak_before = _peak()
            self._most = self._size(RESIDENT) + self._allowance
            _set_soft_limit(resource.RLIMIT_DATA, self._size(DATA) + self._allowance + HEADROOM)
            signal.signal(signal.SIGVTALRM, lambda *_: on_excess() if self.reached() else None)
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_BETWEEN_LOOKS, SECONDS_BETWEEN_LOOKS)

    def release(self) -> None:
        """Make room to write a verdict, when the code that filled the memory still holds it."""
        if sys.platform == "linux":
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (hard, hard))

    def reached(self) -> bool:
        """True also if the code caught its MemoryError, or a library turned it into another."""
        if self._most is None:
            return False
        # A new program inherits its parent's peak, which may hide its own.
        return self._size(RESIDENT) > self._most or _peak() > max(self._most, self._peak_before)

    def _size(self, column: int) -> int:
        return int(os.pread(self._statm, 256, 0).split()[column]) * resource.getpagesize()


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10


def _set_soft_limit(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (limit if hard == resource.RLIM_INFINITY else min(limit, hard), hard))

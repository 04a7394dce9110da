"""The caps on time and worker calls, and the heartbeat. Both are on disk, and outlast a resume."""

import os
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

from handrail.labs.walls.files import damaged, read_record, write_record
from handrail.labs.walls.layout import Run
from handrail.labs.walls.settings import Caps

BEAT = 0.5


class CapReached(Exception):
    """The run has had all that it may have. The message is the reason for its stop."""


@dataclass(frozen=True)
class Reading:
    """`alive_at` is when the graph or a worker last gave a sign of life, by the wall clock."""

    calls: int = 0
    seconds: float = 0
    loops: int = 0
    doing: str = "starting"
    alive_at: float = 0
    pid: int = 0


def read_meter(run: Run) -> Reading:
    path = run.folder / "meter.json"
    try:
        return Reading(**read_record(path))
    except (FileNotFoundError, TypeError) as error:
        # Starting again from zero would refill the caps.
        raise damaged(path) from error


def write_meter(run: Run, reading: Reading) -> None:
    write_record(run.folder / "meter.json", asdict(reading))


class Meter:
    """Runs for one launch. Time spent paused or dead is not counted."""

    def __init__(self, run: Run, caps: Caps, clock: Callable[[], float] = time.monotonic) -> None:
        self._run = run
        self._caps = caps
        self._clock = clock
        self._reading = replace(read_meter(run), pid=os.getpid())
        self._zero = clock() - self._reading.seconds
        self.sign_of_life("starting the graph")
        self._save(ahead=BEAT)

    def sign_of_life(self, doing: str) -> None:
        self._reading = replace(self._reading, doing=doing, alive_at=time.time())

    def beat(self) -> None:
        if self._elapsed() >= self._caps.run_seconds:
            raise CapReached(f"time cap: all {self._caps.run_seconds:g} seconds are spent")
        if self._elapsed() >= self._reading.seconds:
            self._save(ahead=BEAT)

    def pay_for_call(self, loop: int) -> None:
        """Saved before the worker starts, so a call that a kill cuts short still counts."""
        if self._reading.calls >= self._caps.worker_calls:
            raise CapReached(f"call cap: all {self._caps.worker_calls} worker calls are spent")
        self._reading = replace(self._reading, calls=self._reading.calls + 1, loops=loop)
        self._save(ahead=BEAT)

    def close(self) -> None:
        self._save(ahead=0)

    def _elapsed(self) -> float:
        return self._clock() - self._zero

    def _save(self, ahead: float) -> None:
        # Time too is paid ahead, or a launcher that was killed before each beat would run free.
        self._reading = replace(self._reading, seconds=self._elapsed() + ahead)
        write_meter(self._run, self._reading)

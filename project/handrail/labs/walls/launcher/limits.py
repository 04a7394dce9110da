"""The launcher's limits: one launch at a time, and the caps on time and worker calls.

The counts are saved in meter.json with the heartbeat, so a resume does not reset them.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace

from handrail.labs.walls.folder import (
    Lab,
    LabError,
    LabRun,
    damaged_error,
    read_record,
    write_record,
)
from handrail.labs.walls.settings import Caps

HEARTBEAT_SECONDS = 0.5

# Long enough for `status` to let go of the lock, or for a dead launcher's workers to be ended.
_LOCK_TRIES, _LOCK_RETRY_SECONDS = 20, 0.05


class LabBusy(LabError):
    """Another launch holds the lock."""


@contextmanager
def locked(lab: Lab) -> Iterator[int]:
    """Hold the lab's lock and yield its file descriptor. Raises LabBusy if a launch has it.

    This is flock, not `handrail.files.file_lock`, because a ProcessGroup's watcher has to inherit
    it. The file is never deleted: two launches could then each lock a different file.
    """
    descriptor = os.open(lab.lock, os.O_RDWR | os.O_CREAT, 0o644)
    try:
        for _ in range(_LOCK_TRIES):
            if _try_lock(descriptor, shared=False):
                break
            time.sleep(_LOCK_RETRY_SECONDS)
        else:
            raise LabBusy(
                f"another launch holds this lab's lock. See it with: {lab.command('status')}"
            )
        yield descriptor
    finally:
        os.close(descriptor)


def is_locked(lab: Lab) -> bool:
    if not lab.lock.exists():
        return False
    with lab.lock.open("rb") as file:
        return not _try_lock(file.fileno(), shared=True)


def _try_lock(descriptor: int, shared: bool) -> bool:
    # Imported here, so that `handrail --help` can import the launcher on Windows.
    import fcntl

    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class CapReached(Exception):
    """The run has used up one of its caps. The message says which."""


@dataclass(frozen=True)
class MeterReading:
    """The content of meter.json: what the run has used, and its heartbeat.

    `alive_at` is when the graph or a worker last gave a sign of life, by the wall clock.
    """

    calls: int = 0
    seconds: float = 0
    loops: int = 0
    doing: str = "starting"
    alive_at: float = 0
    pid: int = 0


def read_meter(run: LabRun) -> MeterReading:
    path = run.folder / "meter.json"
    try:
        return MeterReading(**read_record(path))
    except (FileNotFoundError, TypeError) as error:
        # Starting again from zero would refill the caps.
        raise damaged_error(path) from error


def write_meter(run: LabRun, reading: MeterReading) -> None:
    write_record(run.folder / "meter.json", asdict(reading))


class Meter:
    """Counts calls and time during one launch. Time spent paused or dead is not counted."""

    def __init__(
        self, run: LabRun, caps: Caps, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._run = run
        self._caps = caps
        self._clock = clock
        self._reading = replace(read_meter(run), pid=os.getpid())
        self._started_at = clock() - self._reading.seconds
        self.sign_of_life("starting the graph")
        self._save(ahead=HEARTBEAT_SECONDS)

    def sign_of_life(self, doing: str) -> None:
        self._reading = replace(self._reading, doing=doing, alive_at=time.time())

    def beat(self) -> None:
        """Save the heartbeat if it is due. Raises CapReached when the run's time is up."""
        if self._elapsed() >= self._caps.run_seconds:
            raise CapReached(f"time cap: all {self._caps.run_seconds:g} seconds are spent")
        if self._elapsed() >= self._reading.seconds:
            self._save(ahead=HEARTBEAT_SECONDS)

    def pay_for_call(self, loop: int) -> None:
        """Count a call before its worker starts, so that one cut short by a kill still counts."""
        if self._reading.calls >= self._caps.worker_calls:
            raise CapReached(f"call cap: all {self._caps.worker_calls} worker calls are spent")
        self._reading = replace(self._reading, calls=self._reading.calls + 1, loops=loop)
        self._save(ahead=HEARTBEAT_SECONDS)

    def close(self) -> None:
        self._save(ahead=0)

    def _elapsed(self) -> float:
        return self._clock() - self._started_at

    def _save(self, ahead: float) -> None:
        # Time is charged in advance, or a launcher killed before each heartbeat would use none.
        self._reading = replace(self._reading, seconds=self._elapsed() + ahead)
        write_meter(self._run, self._reading)

"""What every benchmark shares: its settings, its result, and the timing of a whole process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from handrail.grading.checking.checker import core_count

HANDRAIL = (sys.executable, "-m", "handrail")

# Everyone gets compiled files, as after an install, and nobody gets the shell's pytest settings.
_LEFT_OUT = ("PYTHONDONTWRITEBYTECODE", "PYTEST_ADDOPTS", "PYTEST_PLUGINS")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in _LEFT_OUT}
# The plug-ins that LangGraph and our own tests bring along would slow pytest down.
ENVIRONMENT["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"


class WrongResult(Exception):
    """The work that was timed did not come out right, so its time means nothing."""


@dataclass(frozen=True)
class Settings:
    """`otter` is the Python that has otter-grader. A `quick` run only shows that all works."""

    otter: Path | None
    quick: bool

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full


class Bound(StrEnum):
    AT_MOST = "at most"
    AT_LEAST = "at least"


@dataclass(frozen=True)
class Figure:
    """`ratio` is None if the peer was not there to be measured."""

    work: str
    ours: str
    peer: str
    ratio: float | None
    bound: Bound
    target: float

    @property
    def met(self) -> bool:
        if self.ratio is None:
            return False
        if self.bound is Bound.AT_MOST:
            return self.ratio <= self.target
        return self.ratio >= self.target


@dataclass(frozen=True)
class Ran:
    seconds: float
    output: str


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise WrongResult(otherwise)


def timed(command: Sequence[str | Path], folder: Path, codes: Sequence[int] = (0,)) -> Ran:
    """Run a command from its start to its exit, which must be with one of `codes`."""
    # A file, because a pipe stays open for as long as any child that inherited it.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        started = time.perf_counter()
        code = subprocess.call(
            command, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read()
    words = " ".join(map(str, command))
    expect(code in codes, f"`{words}` exited with code {code}:\n{output[-2000:]}")
    return Ran(seconds, output)


def on_all_cores(work: Callable[[int], object], count: int) -> float:
    """The seconds for `work(0)` to `work(count - 1)`, as many at once as `handrail grade` runs."""
    started = time.perf_counter()
    with ThreadPoolExecutor(core_count()) as pool:
        list(pool.map(work, range(count)))
    return time.perf_counter() - started


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def own_copy(original: Path, number: int) -> str:
    """A program with one more statement, so that no verdict for another copy can be reused."""
    return f"{original.read_text(encoding='utf-8')}\n_COPY_NUMBER = {number}\n"


def duration(seconds: float) -> str:
    if seconds < 0.01:
        return f"{seconds * 1000:.2f} ms"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def note(text: str) -> None:
    """Details go to stderr, so that stdout is the table alone."""
    print(text, file=sys.stderr, flush=True)

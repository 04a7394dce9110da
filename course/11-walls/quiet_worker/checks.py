"""A simulated worker that can be slow, fail, say nothing, mislead, and leave a child behind."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from handrail.explore import Code, Lane, Rule, World, show

SEE = "Silence is not success"
VERDICT = Rule("verdict", "a worker has finished only with exit code 0 and some output", SEE, 2)
LIMIT = Rule("limit", "a worker must get its whole limit, and no more", "Running one worker")
GROUP = Rule("group", "nothing that a worker started may outlive the call", "A worker has children")

RULES = (VERDICT, LIMIT, GROUP)
FAULTS = 3
DEFINES = ("supervise",)

KILLED = -9
MOST_WAITS = 40_000
SLACK = 1e-6  # for waits in fractions of a second, which do not add up exactly
CODES = {
    "0": 0,
    "it is going to exit with 1": 1,
    "it is going to die of a signal (-11)": -11,
    "the system is going to kill it, for lack of memory (-9)": KILLED,
}
ODD_CODES = [*range(-15, 6), 64, 75, 77, 100, *range(124, 144), 254, 255, 256]
LIMITS = {f"the limit is {seconds} seconds": seconds for seconds in (7, 0, 1, 3601)}
OUTPUTS = ("", " \n\t\n", "exit=0\n", "Error handling is faster.\nexit=1\n")
BLANK = " \n" * 40_000
ODD_OUTPUTS = [
    *("\r\n", "\f\v", "\u00a0\u2003\u2028", BLANK, f"{BLANK}.", f".{BLANK}", f"{BLANK}.{BLANK}"),
    *("0", "None", "null", "{}", "#", "\0", "\u5b8c", "\x1b[0m", "timeout", "failed", "silent"),
    "WARNING\nTraceback (most recent call last):\nFATAL ERROR: timed out\nKilled\n",
]


@dataclass
class Worker:
    _world: World
    _limit: int
    _needs: float
    _code: int
    _prints: str
    _has_child: bool
    _prints_early: bool = False
    _waited: float = 0
    _waits: int = 0
    _ended_with: int | None = None

    def wait(self, seconds: float | None = None) -> int | None:
        if self._ended_with is None:
            self._waits += 1
            if self._waits == MOST_WAITS and self._limit > 1000:
                # Right code that polls would take too long over the longest limit.
                self._world.note("worker", "is done sooner after all", Lane.OUTSIDE)
                self._needs = self._waited
            allowed = math.inf if seconds is None else max(seconds, 0)
            self._waited = min(self._waited + allowed, self._needs)
            if self._waited > self._limit + SLACK:
                overdue = f"the worker was left running for more than its {self._limit} seconds"
                self._world.fail(LIMIT, overdue)
            if self._waited >= self._needs - SLACK:
                self._ended_with = self._code
                self._world.note("worker", f"exits with {self._code}", Lane.OUTSIDE)
        return self._ended_with

    def output(self) -> str:
        return self._prints if self._prints_early or self._waited >= self._needs - SLACK else ""

    def kill(self) -> None:
        self._world.note("you", "call kill()")
        self._end()

    def kill_group(self) -> None:
        self._world.note("you", "call kill_group()")
        self._end()
        self._has_child = False

    def _end(self) -> None:
        if self._ended_with is None:
            self._require_patience()
            self._ended_with = KILLED

    def _require_patience(self) -> None:
        early = f"you gave up after {self._waited:g} of its {self._limit} seconds"
        self._world.require(LIMIT, self._waited >= self._limit - SLACK, early)


def scenario(world: World, code: Code) -> None:
    supervise = code.load().supervise
    if world.vary("history", False, {"last night, the worker hung": True}, faults=1):
        _supervise(world, supervise, Worker(world, 5, math.inf, 0, "Writing.", True, True))

    limit = world.vary("the limit", 60, LIMITS, faults=1)
    times = {
        "2": 2,
        "the worker hangs": math.inf,
        f"the worker needs {limit + 0.001} seconds": limit + 0.001,
    } | ({f"the worker needs exactly its {limit} seconds": limit} if limit else {})
    needs = world.vary("the time that it needs", world.choose("time", times), [0.001, 59.999])
    exit_code = world.vary("its exit code", world.choose("code", CODES), ODD_CODES)
    texts = {"usual": "Wrote the notes.\n"} | {f"all that it prints is {t!r}": t for t in OUTPUTS}
    prints = world.vary("all that it prints", world.choose("output", texts), ODD_OUTPUTS)
    early = world.choose("when", {"at its end": False, "it prints as soon as it starts": True})
    child = world.choose("child", {"none": False, "it starts a child, which runs on": True})
    # So that no unusual exit code or output can be a reason to leave the group alive.
    child |= exit_code not in CODES.values() or prints in ODD_OUTPUTS
    _supervise(world, supervise, Worker(world, limit, needs, exit_code, prints, child, early))


def _supervise(world: World, supervise: Callable[..., object], worker: Worker) -> None:
    verdict = supervise(worker, worker._limit)
    if worker._ended_with is None:
        worker._require_patience()
    right = "finished" if worker._prints.strip() else "silent"
    right = "timeout" if worker._needs > worker._limit else "failed" if worker._code else right
    world.require(VERDICT, verdict == right, f"supervise gave {show(verdict)}, not {right!r}")
    world.require(GROUP, worker._ended_with is not None, "the worker is still running")
    world.require(GROUP, not worker._has_child, "a child that the worker started is still running")

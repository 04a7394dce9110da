"""A simulated worker that can be slow, fail, say nothing, mislead, and leave a child behind."""

import math
from dataclasses import dataclass

from handrail.explore import Code, Lane, Rule, World

SEE = "Silence is not success"
VERDICT = Rule("verdict", "a worker has finished only with exit code 0 and some output", SEE, 2)
LIMIT = Rule("limit", "a worker must get its whole limit, and no more", SEE)
GROUP = Rule("group", "nothing that a worker started may outlive the call", SEE)

RULES = (VERDICT, LIMIT, GROUP)
FAULTS = 3
DEFINES = ("supervise",)

KILLED = -9
SLACK = 1e-6  # for waits in fractions of a second, which do not add up exactly
CODES = {
    "0": 0,
    "it is going to exit with 1": 1,
    "it is going to die of a signal (-11)": -11,
    "the system is going to kill it, for lack of memory (-9)": KILLED,
}
OUTPUTS = ("", " \n\t\n", "exit=0\n", "Error handling is faster.\nexit=1\n")


@dataclass
class Worker:
    _world: World
    _limit: int
    _needs: float
    _code: int
    _prints: str
    _has_child: bool
    _waited: float = 0
    _ended_with: int | None = None

    def wait(self, seconds: float | None = None) -> int | None:
        if self._ended_with is None:
            allowed = math.inf if seconds is None else max(seconds, 0)
            self._waited = min(self._waited + allowed, self._needs)
            overdue = f"the worker was left running for more than its {self._limit} seconds"
            self._world.require(LIMIT, self._waited <= self._limit + SLACK, overdue)
            if self._waited >= self._needs - SLACK:
                self._ended_with = self._code
                self._world.note("worker", f"exits with {self._code}", Lane.OUTSIDE)
        return self._ended_with

    def output(self) -> str:
        return self._prints if self._waited or self._ended_with is not None else ""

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
    limit = world.case("limit", {f"the limit is {seconds} seconds": seconds for seconds in (60, 7)})
    times = {
        "2": 2,
        "the worker hangs": math.inf,
        f"the worker needs exactly {limit} seconds": limit,
        f"the worker needs {limit + 0.5} seconds": limit + 0.5,
    }
    needs, exit_code = world.choose("time", times), world.choose("code", CODES)
    texts = {"usual": "Wrote the notes.\n"} | {f"all that it prints is {t!r}": t for t in OUTPUTS}
    prints = world.choose("output", texts)
    child = world.choose("child", {"none": False, "it starts a child, which runs on": True})
    worker = Worker(world, limit, needs, exit_code, prints, child)

    verdict = code.load().supervise(worker, limit)

    if worker._ended_with is None:
        worker._require_patience()
    right = "finished" if prints.strip() else "silent"
    right = "timeout" if needs > limit else "failed" if exit_code else right
    world.require(VERDICT, verdict == right, f"supervise gave {verdict!r}, not {right!r}")
    world.require(GROUP, worker._ended_with is not None, "the worker is still running")
    world.require(GROUP, not worker._has_child, "the worker's child is still running")

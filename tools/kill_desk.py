"""Kill the review desk with SIGKILL at every write boundary, and then at random moments.

Each kill is recovered from, and compared with the crashes that desk_simulation.py simulates.
"""

import argparse
import multiprocessing
import os
import random
import signal
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from desk_simulation import (
    NO_CRASH,
    SITUATIONS,
    Aftermath,
    CrashResult,
    WriteBoundaries,
    ask,
    broken_promises,
    recover,
    recover_and_observe,
    simulate,
)

from handrail.explore import Process
from handrail.labs.desk import Desk, open_desk
from handrail.runner.guard import block_sockets

# A fork of this process has LangGraph imported already, which makes a child cost milliseconds.
_CHILDREN: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
_KILL: int = getattr(signal, "SIGKILL", signal.SIGTERM)
OPENING = "while a file is made or opened"


class KillableDesk:
    """A desk in a scratch folder, whose situation's step is run in a child process and killed."""

    def __init__(self, situation: str, folder: Path) -> None:
        # A name, because a spawned child gets this object by pickle, which refuses lambdas.
        self._situation = situation
        self._folder = folder
        self._calls = folder / "calls"
        self._calls.touch()
        if SITUATIONS[situation].step is not ask:
            with self._open() as desk:
                ask(desk)

    def boundaries(self) -> list[str]:
        """Run the step without a kill, and name every boundary that it passes."""
        with self._child(self._run_until, "") as (child, pipe):
            passed: list[str] = pipe.recv()
        _was_killed(child.exitcode)
        return passed

    def kill_at(self, boundary: str) -> None:
        with self._child(self._run_until, boundary) as (child, _):
            pass
        if not _was_killed(child.exitcode):
            raise AssertionError(f"the child never came to the boundary {boundary!r}")

    def kill_after(self, seconds: float, recovering: bool = False) -> float | None:
        """Kill the step, or the recovery, after a time. If it ended first, return its duration."""
        with self._child(self._run_unwrapped, recovering) as (child, pipe):
            pipe.recv()
            started = time.monotonic()
            child.join(seconds)
            child.kill()
        return None if _was_killed(child.exitcode) else time.monotonic() - started

    def aftermath(self) -> Aftermath:
        with self._open() as desk:
            return recover_and_observe(desk, lambda: self._calls.read_text(encoding="utf-8"))

    def _open(self) -> AbstractContextManager[Desk]:
        options = SITUATIONS[self._situation].engine_options(self._count)
        return open_desk(self._folder, create=True, **options)

    def _count(self, call: str) -> None:
        with self._calls.open("a", encoding="utf-8") as calls:
            calls.write(call)

    @contextmanager
    def _child(self, work: Callable[..., None], how: object) -> Iterator[tuple[Any, Connection]]:
        receiver, sender = _CHILDREN.Pipe(duplex=False)
        child = _CHILDREN.Process(target=work, args=(sender, how))
        child.start()
        sender.close()
        with receiver:
            try:
                yield child, receiver
            finally:
                child.join()

    def _run_unwrapped(self, pipe: Connection, recovering: bool) -> None:
        pipe.send("ready")
        with self._open() as desk:
            (recover if recovering else SITUATIONS[self._situation].step)(desk)

    def _run_until(self, pipe: Connection, boundary: str) -> None:
        passed: list[str] = []

        def dies_at(name: str) -> bool:
            passed.append(name)
            return name == boundary

        process = Process(dies_at, lambda _: os.kill(os.getpid(), _KILL), Counter())
        writes: WriteBoundaries | None = None

        def before_statement(sql: str) -> None:
            if sql.startswith("COMMIT") and writes and writes.writing:
                process.crash_point(f"inside {writes.writing}")
            elif sql.split()[0] in ("CREATE", "ALTER", "PRAGMA", "COMMIT"):
                process.crash_point(OPENING)

        _trace_every_connection(before_statement)
        with self._open() as desk:
            writes = WriteBoundaries(desk, process.crash_point)
            SITUATIONS[self._situation].step(desk)
        pipe.send(passed)


@contextmanager
def _killable_desk(situation: str) -> Iterator[KillableDesk]:
    with TemporaryDirectory(prefix="handrail-kill-") as folder:
        yield KillableDesk(situation, Path(folder))


def _trace_every_connection(trace: Callable[[str], None]) -> None:
    """Have SQLite call `trace` before each statement. It is never undone: call it in a child."""
    connect = sqlite3.connect

    def traced(*arguments: Any, **named: Any) -> sqlite3.Connection:
        connection: sqlite3.Connection = connect(*arguments, **named)
        connection.set_trace_callback(trace)
        return connection

    vars(sqlite3)["connect"] = traced


def _was_killed(exit_code: int) -> bool:
    # Windows has no signals, and gives the number as an exit code.
    if abs(exit_code) not in (0, _KILL):
        raise AssertionError(f"the child failed by itself, with the exit code {exit_code}")
    return exit_code != 0


@dataclass(frozen=True)
class DeskKill:
    """One kill, what came of it, and what was wrong with that."""

    situation: str
    moment: str
    result: CrashResult
    problems: list[str]


@cache
def simulated_crashes(situation: str) -> Mapping[str, Aftermath]:
    return simulate(SITUATIONS[situation])


def at_boundaries(situation: str, every: int = 1) -> Iterator[DeskKill]:
    """Kill at each boundary. All that follows must equal what followed the simulated crash."""
    crashes = simulated_crashes(situation)
    with _killable_desk(situation) as desk:
        boundaries = desk.boundaries()
    shared = [each for each in boundaries if each.startswith(("before", "after"))]
    if [NO_CRASH, *shared] != list(crashes):
        raise AssertionError(f"{situation}: the real and the simulated run make different writes")
    for boundary in boundaries[::every]:
        with _killable_desk(situation) as desk:
            desk.kill_at(boundary)
            real = desk.aftermath()
        problems = broken_promises(SITUATIONS[situation], real.result)
        if boundary.startswith(OPENING):
            problems += _compare_with_any_crash(situation, real.result)
        # A kill inside a transaction must leave what a crash before it leaves.
        elif real != (expected := crashes[boundary.replace("inside", "before", 1)]):
            problems.append(f"the kill left {real}, and the simulated crash left {expected}")
        yield DeskKill(situation, boundary, real.result, problems)


def at_random(
    kills: int, seed: int, situations: Sequence[str] = tuple(SITUATIONS)
) -> Iterator[DeskKill]:
    """Kill part of the way through a step, and in every other trial during the recovery too.

    A child that finishes first is not counted. The seed fixes the situations and the fractions
    of their run time; the exact instruction depends on the scheduler.
    """
    dice = random.Random(seed)
    durations: dict[str, float] = {}
    for number in range(kills):
        name, fraction, again = dice.choice(situations), dice.random(), dice.random()
        # Simulated first, so that the children inherit the graph's imports.
        simulated_crashes(name)
        killed = False
        while not killed:
            with _killable_desk(name) as desk:
                took = desk.kill_after(durations[name] * fraction if name in durations else 600)
                if took is not None:
                    durations[name] = took
                    continue
                killed = True
                twice = number % 2 == 1 and desk.kill_after(durations[name] * again, True) is None
                result = desk.aftermath().result
        problems = broken_promises(SITUATIONS[name], result)
        if number % 2 == 0:
            problems += _compare_with_any_crash(name, result)
        moment = f"{fraction:.0%} of the way{', and again in the recovery' if twice else ''}"
        yield DeskKill(name, moment, result, problems)


def _compare_with_any_crash(situation: str, result: CrashResult) -> list[str]:
    foreseen = any(result == crash.result for crash in simulated_crashes(situation).values())
    return [] if foreseen else [f"no simulated crash ends as this kill did: {result}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="how many at random (default: 200)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    block_sockets()
    kills = [kill for name in SITUATIONS for kill in _report(name, at_boundaries(name))]
    print(f"{len(kills)} kills at boundaries: {_tally(kill.moment.split()[0] for kill in kills)}\n")
    chance = _report(f"at random, seed {options.seed}", at_random(options.kills, options.seed))
    jobs_left = [kill.result.job_left for kill in chance]
    print(f"They left: {_tally(job.phase if job else 'no run' for job in jobs_left)}")
    print(f"{sum('again' in kill.moment for kill in chance)} were killed again while recovering.")
    return 1 if any(kill.problems for kill in kills + chance) else 0


def _report(title: str, campaign: Iterable[DeskKill]) -> list[DeskKill]:
    kills = list(campaign)
    failed = [kill for kill in kills if kill.problems]
    print(f"{title:<40}{len(kills):>4} kills, {len(failed)} failed", flush=True)
    for kill in failed:
        print(f"  {kill.situation}, killed {kill.moment}: {'; '.join(kill.problems)}")
    return kills


def _tally(words: Iterable[str]) -> str:
    return ", ".join(f"{word} {count}" for word, count in Counter(words).most_common())


if __name__ == "__main__":
    sys.exit(main())

"""The desk in a child process, on disk, ended by SIGKILL. Another process picks up the pieces."""

import multiprocessing
import os
import signal
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from handrail.explore import Process
from handrail.labs.desk.desk import Desk
from handrail.labs.desk.folder import open_desk
from handrail.labs.desk.proof.boundaries import Boundaries
from handrail.labs.desk.proof.simulated import Aftermath, count_checkpoints
from handrail.labs.desk.proof.situations import SITUATIONS, ask, ending, saved, see_through

# A fork of this process has LangGraph imported already, which makes a child cost milliseconds.
_CHILDREN: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
_KILL: int = getattr(signal, "SIGKILL", signal.SIGTERM)
OPENING = "while a file is made or opened"


class Trial:
    """One desk in a folder of its own, made ready for a situation's victim."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self._calls = folder / "calls"
        self._calls.touch()
        if SITUATIONS[name].victim is not ask:
            with self._open() as desk:
                ask(desk)

    def boundaries(self) -> list[str]:
        """Run the victim unharmed, and name every boundary that it passes."""
        with self._child(self._victim, "") as (child, pipe):
            passed: list[str] = pipe.recv()
        _died_of_the_kill(child.exitcode)
        return passed

    def kill_at(self, boundary: str) -> None:
        with self._child(self._victim, boundary) as (child, _):
            pass
        if not _died_of_the_kill(child.exitcode):
            raise AssertionError(f"the child never came to the boundary {boundary!r}")

    def kill_after(self, seconds: float, recovering: bool = False) -> float | None:
        """Kill a child that nothing is wired into. If it was done sooner, say how long it took."""
        with self._child(self._unwatched, recovering) as (child, pipe):
            pipe.recv()
            started = time.monotonic()
            child.join(seconds)
            child.kill()
        return None if _died_of_the_kill(child.exitcode) else time.monotonic() - started

    def aftermath(self) -> Aftermath:
        with self._open() as desk:
            left, kept = saved(desk), count_checkpoints(desk)
            see_through(desk)
            return Aftermath(kept, ending(desk, left, self._calls.read_text(encoding="utf-8")))

    def _open(self) -> AbstractContextManager[Desk]:
        return open_desk(self.folder, create=True, **SITUATIONS[self.name].parts(self._count))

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

    def _unwatched(self, pipe: Connection, recovering: bool) -> None:
        pipe.send("ready")
        with self._open() as desk:
            (see_through if recovering else SITUATIONS[self.name].victim)(desk)

    def _victim(self, pipe: Connection, boundary: str) -> None:
        passed: list[str] = []

        def dies_at(name: str) -> bool:
            passed.append(name)
            return name == boundary

        process = Process(dies_at, lambda _: os.kill(os.getpid(), _KILL), Counter())
        wired: list[Boundaries] = []

        def before_statement(sql: str) -> None:
            if sql.startswith("COMMIT") and wired and wired[0].writing:
                process.crash_point(f"inside {wired[0].writing}")
            elif sql.split()[0] in ("CREATE", "ALTER", "PRAGMA", "COMMIT"):
                process.crash_point(OPENING)

        _trace_every_connection(before_statement)
        with self._open() as desk:
            wired.append(Boundaries(desk, process.crash_point))
            SITUATIONS[self.name].victim(desk)
        pipe.send(passed)


@contextmanager
def trial(name: str) -> Iterator[Trial]:
    with TemporaryDirectory(prefix="handrail-kill-") as folder:
        yield Trial(name, Path(folder))


def _trace_every_connection(trace: Callable[[str], None]) -> None:
    """For a child only. SQLite calls `trace` before each statement, so inside a transaction."""
    connect = sqlite3.connect

    def traced(*arguments: Any, **named: Any) -> sqlite3.Connection:
        connection: sqlite3.Connection = connect(*arguments, **named)
        connection.set_trace_callback(trace)
        return connection

    vars(sqlite3)["connect"] = traced


def _died_of_the_kill(code: int) -> bool:
    # Windows has no signals, and gives the number as an exit code.
    if abs(code) not in (0, _KILL):
        raise AssertionError(f"the child failed by itself, with the exit code {code}")
    return code != 0

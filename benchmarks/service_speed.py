"""`handrail new service` on Postgres: its runs a second, and its list of what waits."""

import http.client
import json
import re
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from measuring import ENVIRONMENT, Bound, Figure, Settings, WrongResult, duration, expect, note

from handrail.authoring.scaffold import new_service
from handrail.grading.output.student_copy import write_folder
from handrail.labs.postgres import NoPostgres, throwaway_postgres

BARE = Path(__file__).with_name("bare_saver.py")
PROCESSES = 2
SLOTS = 4
WAITING = 50
TOKENS = {"CALLERS__SHOP": "token-of-the-caller", "REVIEWERS__ME": "token-of-the-reviewer"}
# Each table of a thread, with the columns that a copy must change.
TABLES = {
    "requests": ["id"],
    "approvals": ["id", "thread_id"],
    "outbox": ["id", "thread_id"],
    "checkpoints": ["thread_id"],
    "checkpoint_blobs": ["thread_id"],
    "checkpoint_writes": ["thread_id"],
}


def throughput(settings: Settings, scratch: Path) -> Iterator[Figure]:
    runs = settings.size(600, 8)
    with _service(scratch, PROCESSES) as service, ExitStack() as stack:
        command = [sys.executable, str(BARE), str(service.folder), service.url, str(SLOTS)]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        bare = [stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(PROCESSES)]
        ours, theirs = [], []
        # The first round warms both sides up, and is not counted.
        for count in [2 * PROCESSES * SLOTS, *[runs] * settings.size(5, 1)]:
            ours.append(count / _seconds(service.run_through, count))
            theirs.append(count / _seconds(_run_bare, bare, count))
            note(f"  runs a second: service {ours[-1]:.1f}, bare {theirs[-1]:.1f}")
    rate, bare_rate = median(ours[1:]), median(theirs[1:])
    work = f"the service, {PROCESSES} processes, a run with one approval"
    peer = f"bare `AsyncPostgresSaver` {bare_rate:.0f} a second"
    yield Figure(work, f"{rate:.0f} a second", peer, rate / bare_rate, Bound.AT_LEAST, 0.7)


def listing(settings: Settings, scratch: Path) -> Iterator[Figure]:
    few, many = settings.size(1000, 10), settings.size(10_000, 100)
    with _service(scratch / "few", 1) as small, _service(scratch / "many", 1) as large:
        for service, finished in ((small, few), (large, many)):
            service.fill(finished)
        with closing(small.connect()) as to_small, closing(large.connect()) as to_large:
            pairs = [
                (_seconds(_list_all, to_small), _seconds(_list_all, to_large))
                for _ in range(settings.size(200, 3))
            ]
    short, long = map(median, zip(*pairs, strict=True))
    work = f"the service, listing {WAITING} that wait among {many:,} finished"
    peer = f"among {few:,} {duration(short)}"
    yield Figure(work, duration(long), peer, long / short, Bound.AT_MOST, 2)


class _Service:
    def __init__(self, folder: Path, url: str, port: int, database: Any) -> None:
        self.folder = folder
        self.url = url
        self.port = port
        self.database = database

    def connect(self) -> http.client.HTTPConnection:
        # The lightest client there is, since it shares the cores with the service.
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def count(self, rows: str) -> int:
        return int(self.database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    def submit(self, runs: int) -> None:
        with closing(self.connect()) as connection:
            for _ in range(runs):
                body = {"text": "Please refund order A1."}
                _call(connection, "PUT", f"/requests/{uuid.uuid4().hex}", body)

    def run_through(self, runs: int) -> None:
        """Submits, lists and approves over HTTP, until each run has ended and sent its effect."""
        total = self.count("requests") + runs
        with ThreadPoolExecutor() as pool, closing(self.connect()) as connection:
            submitting = pool.submit(self.submit, runs)
            decided: list[object] = []

            def approve_what_waits() -> bool:
                for approval in _call(connection, "GET", "/approvals")["approvals"]:
                    path = f"/approvals/{approval['id']}"
                    decided.append(_call(connection, "POST", path, {"action": "approve"}))
                return len(decided) == runs

            _wait(approve_what_waits, "not every request asked for approval")
            submitting.result()
        ended = "requests JOIN outbox ON thread_id = requests.id"
        ended += " WHERE requests.status = 'done' AND outbox.status = 'sent'"
        _wait(lambda: self.count(ended) == total, "not every run ended with its effect")

    def fill(self, finished: int) -> None:
        """Copies one real finished thread, with its checkpoints, and leaves some waiting."""
        self.run_through(1)
        for table, columns in TABLES.items():
            changes = ", ".join(f"'{column}', original.{column} || n" for column in columns)
            self.database.execute(
                f"""INSERT INTO {table} SELECT copy.*
                    FROM {table} AS original, generate_series(2, {finished}) AS n,
                    jsonb_populate_record(original, jsonb_build_object({changes})) AS copy"""
            )
        self.database.execute("ANALYZE")
        expect(self.count("requests WHERE status = 'done'") == finished, "copies are missing")
        self.submit(WAITING)
        _wait(lambda: self.count("requests WHERE status = 'waiting'") == WAITING, "too few wait")


@contextmanager
def _service(scratch: Path, processes: int) -> Iterator[_Service]:
    folder = scratch / "service"
    write_folder(folder, new_service())
    log = scratch / "log"
    with ExitStack() as stack:
        try:
            import psycopg

            url = stack.enter_context(throwaway_postgres()).url
        except (ImportError, NoPostgres) as problem:
            raise WrongResult(f"it needs Postgres, and the extra `postgres`: {problem}") from None
        # None of the shell's settings, which could name a real model or receiver.
        environment = {"PATH": ENVIRONMENT["PATH"], "DATABASE_URL": url, "SLOTS": str(SLOTS)}
        process = subprocess.Popen(
            [sys.executable, "main.py", "--port", "0", "--workers", str(processes)],
            cwd=folder,
            env=environment | TOKENS,
            stderr=stack.enter_context(log.open("wb")),
        )
        stack.enter_context(process)
        stack.callback(process.terminate)

        def started() -> bool:
            said = log.read_text(encoding="utf-8")
            expect(process.poll() is None, f"the service ended:\n{said[-2000:]}")
            return "running on" in said and said.count("startup complete") == processes

        _wait(started, "the service did not start")
        (port,) = re.findall(r"http://127\.0\.0\.1:(\d+)", log.read_text(encoding="utf-8"))
        database = stack.enter_context(psycopg.connect(url, autocommit=True))
        yield _Service(folder, url, int(port), database)


def _call(to: http.client.HTTPConnection, method: str, path: str, body: object = None) -> Any:
    token = TOKENS["CALLERS__SHOP" if path.startswith("/requests") else "REVIEWERS__ME"]
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    to.request(method, path, json.dumps(body).encode() if body else None, headers)
    response = to.getresponse()
    answer = response.read()
    expect(response.status < 300, f"{method} {path} got {response.status}: {answer!r}")
    return json.loads(answer)


def _list_all(connection: http.client.HTTPConnection) -> None:
    listed = _call(connection, "GET", "/approvals")["approvals"]
    expect(len(listed) == WAITING, f"{len(listed)} were listed, and {WAITING} wait")


def _run_bare(processes: list[Any], runs: int) -> None:
    for process in processes:
        print(runs // len(processes), file=process.stdin, flush=True)
    answered = sum(int(process.stdout.readline() or 0) for process in processes)
    expect(answered == runs, f"the bare graph answered {answered} of {runs}")


def _seconds(work: Callable[..., None], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def _wait(until: Callable[[], bool], otherwise: str) -> None:
    deadline = time.monotonic() + 600
    while not until():
        expect(time.monotonic() < deadline, otherwise)
        time.sleep(0.1)

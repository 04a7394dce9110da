"""Runs the graph and its workers as child processes, and ends them with all that they started."""

import json
import os
import re
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from handrail.files import write_atomically
from handrail.labs.walls.folder import LabRun, Role, git_environment
from handrail.labs.walls.launcher.limits import CapReached, Meter
from handrail.labs.walls.messages import LabRunState, LaunchOutcome
from handrail.labs.walls.settings import LabSettings
from handrail.runner.interpreter import boot_command

GRAPH_MODULE = "handrail.labs.walls.graph.main"
POLL_SECONDS = 0.1
MAX_LOG_BYTES = 64 << 20
CANNOT_START = "127"
# SIGKILL runs no `finally`, but it does close the launcher's end of this shell's input.
_WATCHER_SCRIPT = """\
trap '' HUP INT TERM TTIN TTOU
while read -r group; do others="$others -$group"; done
kill -s KILL -- $others 0
"""


class ProcessGroup:
    """A process group that is killed when its `with` block ends, or when the launcher dies.

    `id` is for Popen's `process_group`. A watcher shell leads the group, so the id cannot be reused
    while we hold it. The shell inherits the lab's lock, so no new launch begins while the workers
    of a dead one are alive.
    """

    def __init__(self, lock: int) -> None:
        self._watcher = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHER_SCRIPT],
            bufsize=0,
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,
            pass_fds=[lock],
        )
        self.id = self._watcher.pid
        self._groups = [self.id]

    def follow(self, pid: int) -> None:
        """Also kill any group that `pid` leads. Commands such as `timeout` start their own."""
        self._groups.append(pid)
        assert self._watcher.stdin is not None
        with suppress(BrokenPipeError):
            self._watcher.stdin.write(b"%d\n" % pid)

    def end(self) -> None:
        while self._groups:
            # macOS refuses a signal to a group in which all have died.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._groups.pop(), signal.SIGKILL)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()
        self._watcher.communicate()


# Starts a run's graph in a process group, and yields descriptors for its output and its input.
StartGraph = Callable[[LabRun, ProcessGroup], AbstractContextManager[tuple[int, int]]]


def graph_in(python: str) -> StartGraph:
    """Return a StartGraph that runs the lab's graph in the given Python, which needs LangGraph."""
    return graph_program(boot_command(python, GRAPH_MODULE))


def graph_program(command: list[str]) -> StartGraph:
    """Return a StartGraph that runs any program that follows the protocol in messages.py."""

    @contextmanager
    def start(run: LabRun, group: ProcessGroup) -> Iterator[tuple[int, int]]:
        with (
            (run.folder / "graph.log").open("ab") as log,
            subprocess.Popen(
                [*command, str(run.lab.folder), run.id],
                cwd=run.folder,
                env=git_environment(run.lab.folder),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                process_group=group.id,
            ) as graph,
        ):
            assert graph.stdout is not None and graph.stdin is not None
            try:
                yield graph.stdout.fileno(), graph.stdin.fileno()
            finally:
                group.end()

    return start


class _GraphDied(Exception):
    pass


class Supervisor:
    """Runs the graph for one launch, and calls the workers that it asks for, within the caps."""

    def __init__(
        self, run: LabRun, settings: LabSettings, lock: int, on_progress: Callable[[str], None]
    ) -> None:
        self._run = run
        self._settings = settings
        self._lock = lock
        self._on_progress = on_progress
        self._unread = b""

    def supervise(self, start_graph: StartGraph) -> LaunchOutcome:
        """Serve the graph until it ends, pauses, dies or reaches a cap."""
        try:
            with (
                closing(Meter(self._run, self._settings.caps)) as self._meter,
                ProcessGroup(self._lock) as group,
                start_graph(self._run, group) as (self._from_graph, self._to_graph),
            ):
                return self._serve()
        except CapReached as cap:
            return LaunchOutcome(LabRunState.STOPPED, str(cap))
        except _GraphDied:
            log = f"runs/{self._run.id}/graph.log"
            reason = f"the graph was killed or crashed; any error is in {log}"
            return LaunchOutcome(LabRunState.DEAD, reason)

    def _serve(self) -> LaunchOutcome:
        while True:
            match self._next_message():
                case {"say": str(text)}:
                    self._on_progress(text)
                case {"call": Role.ARCHITECT | Role.ENGINEER as role, "loop": int(loop)}:
                    self._call(Role(role), loop)
                    with suppress(BrokenPipeError):
                        os.write(self._to_graph, b"\n")
                case {
                    "end": LabRunState.COMPLETE | LabRunState.STOPPED | LabRunState.PAUSED as state,
                    "reason": str(reason),
                    "question": str(question),
                }:
                    return LaunchOutcome(LabRunState(state), reason, question)

    def _call(self, role: Role, loop: int) -> None:
        doing = f"the {role} is working on loop {loop}"

        def watch(has_printed: bool) -> None:
            if has_printed:
                self._meter.sign_of_life(doing)
            self._poll_graph(0)

        self._meter.sign_of_life(doing)
        self._meter.pay_for_call(loop)
        exit_line = call_worker(
            self._run,
            self._run.call_folder(loop, role),
            self._settings.workers[role],
            seconds=self._settings.caps.worker_seconds,
            lock=self._lock,
            watch=watch,
        )
        self._meter.sign_of_life("the graph is deciding")
        self._on_progress(f"loop {loop}  {role:<12} {exit_line}")

    def _next_message(self) -> Any:
        while b"\n" not in self._unread:
            self._poll_graph(POLL_SECONDS)
        line, _, self._unread = self._unread.partition(b"\n")
        try:
            return json.loads(line)
        except ValueError:
            # A stray print in the graph is ignored, so that it cannot end the run.
            return None

    def _poll_graph(self, seconds: float) -> None:
        self._meter.beat()
        if select.select([self._from_graph], [], [], seconds)[0]:
            more = os.read(self._from_graph, 1 << 16)
            if not more:
                raise _GraphDied
            self._unread += more


def call_worker(
    run: LabRun,
    folder: Path,
    words: list[str],
    *,
    seconds: float,
    lock: int,
    watch: Callable[[bool], None],
) -> str:
    """Run one worker, kill its process group, then write and return its exit line.

    The line has a file of its own, so nothing that a worker prints can pass for it.
    `watch(has_printed)` is called repeatedly while the worker runs, and may raise to stop it.
    """
    for name in ("task.md", "result.md", "status.json"):
        # Files left by a killed attempt must not count as this attempt's answer.
        (folder / name).unlink(missing_ok=True)
    variables = {"WALLS_FOLDER": str(folder), "WALLS_RUN": run.id}
    log = folder / "output.log"
    with ProcessGroup(lock) as group, log.open("wb") as output:
        try:
            with (folder / "prompt.md").open("rb") as prompt:
                worker = subprocess.Popen(
                    _expand_command(words, folder),
                    cwd=run.lab.repo.folder,
                    env=git_environment(run.lab.folder) | variables,
                    stdin=prompt,
                    stdout=output,
                    stderr=output,
                    process_group=group.id,
                )
        except OSError as error:
            output.write(f"cannot start {words[0]}: {error.strerror}\n".encode())
            code = CANNOT_START
        else:
            try:
                group.follow(worker.pid)
                code = _wait_for_exit(worker, output.tell, time.monotonic() + seconds, watch)
            finally:
                group.end()
                worker.wait()
    write_atomically(folder / "exit", f"exit={code}\n".encode())
    return f"exit={code}"


def _wait_for_exit(
    worker: subprocess.Popen[bytes],
    log_size: Callable[[], int],
    deadline: float,
    watch: Callable[[bool], None],
) -> str:
    seen = 0
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return str(worker.wait(POLL_SECONDS))
        before, seen = seen, log_size()
        if seen > MAX_LOG_BYTES:
            return "flood"
        watch(seen > before)
    return "timeout"


def _expand_command(words: list[str], folder: Path) -> list[str]:
    scripted = boot_command(sys.executable, "handrail.labs.walls.scripted_workers", bare=True)
    values = {"{prompt}": str(folder / "prompt.md"), "{folder}": str(folder)}
    filled = [re.sub(r"\{prompt\}|\{folder\}", lambda name: values[name[0]], w) for w in words]
    return scripted + filled[1:] if words[0] == "{scripted}" else filled

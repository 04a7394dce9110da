"""The command's side: sends a task to another process, and waits for its verdict."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from handrail.runner import wire
from handrail.runner.interpreter import (
    FORK_IS_SAFE,
    Blocked,
    clean_environment,
    require_langgraph,
    runner_command,
    start_worker,
)
from handrail.runner.tasks import Check, Task, encode_task
from handrail.runner.verdict import Status, Verdict, new_seal, read_verdict

MOST_FORKS = 3

_CHILD = "handrail.runner.child.main"
_CANCELLED = Verdict(Status.ERROR, "the check was cancelled")


class Runner:
    """Runs one task at a time, and keeps its workers warm until it is closed.

    `prefix` goes before each worker's command, which is how a grader adds a sandbox. If that
    makes the worker the first process of its own namespace, `sandboxed` must be set.
    A `parallel` runner has the machine to itself, and lets a check spread over the idle cores.
    `core_worker` is a worker that the caller has started already. The runner ends it.
    """

    def __init__(
        self,
        *,
        fork: bool = FORK_IS_SAFE,
        prefix: Sequence[str] = (),
        sandboxed: bool = False,
        parallel: bool = False,
        core_worker: subprocess.Popen[bytes] | None = None,
    ) -> None:
        self._forks = _idle_cores() if parallel and fork else 0
        self._sandboxed = sandboxed
        self._fork = fork
        self._prefix = list(prefix)
        self._workers: dict[bool, subprocess.Popen[bytes]] = (
            {False: core_worker} if core_worker else {}
        )
        self._spawned: subprocess.Popen[bytes] | None = None
        self._cancelled = False

    def warm(self, needs_graph: bool) -> None:
        """Start a worker now, so that its imports overlap whatever the caller does next."""
        if self._fork:
            with suppress(Blocked):
                self._worker(needs_graph)

    def run(self, task: Task) -> Verdict:
        if self._cancelled:
            return _CANCELLED
        if self._forks and isinstance(task, Check):
            task = replace(task, forks=self._forks)
        try:
            verdict = self._ask_worker(task) if self._fork else self._spawn(task)
        except Blocked as blocked:
            return Verdict(Status.BLOCKED, str(blocked))
        return _CANCELLED if self._cancelled else verdict

    def cancel(self) -> None:
        """From any thread: end the task that is running, and refuse all later ones.

        Cancelling is permanent, so that a task that is about to start cannot slip past it.
        """
        self._cancelled = True
        for worker in list(self._workers.values()):
            assert worker.stdin is not None
            with suppress(BrokenPipeError):
                worker.stdin.close()
        if self._spawned is not None:
            self._spawned.kill()

    def debug(self, check: Check) -> Verdict:
        """Run with this terminal and no limits, so that prints and breakpoint() work."""
        try:
            if check.needs_graph:
                require_langgraph()
        except Blocked as blocked:
            return Verdict(Status.BLOCKED, str(blocked))
        with tempfile.TemporaryDirectory(prefix="handrail-") as scratch:
            task_file, verdict_file = Path(scratch, ".task"), Path(scratch, ".verdict")
            task_file.write_bytes(encode_task(check))
            verdict_file.touch()
            seal = new_seal()
            command = runner_command(_CHILD, check.needs_graph)
            command += [seal, str(task_file), str(verdict_file)]
            code = subprocess.call(command, cwd=scratch, env=clean_environment())
            return read_verdict(check, seal, verdict_file.read_bytes(), code)

    def close(self) -> None:
        for needs_graph in list(self._workers):
            self._dismiss(needs_graph)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask_worker(self, task: Task) -> Verdict:
        worker = self._worker(task.needs_graph)
        assert worker.stdin is not None and worker.stdout is not None
        if self._cancelled:
            return _CANCELLED
        seal = new_seal()
        # ValueError is what a pipe raises once `cancel` has closed it.
        with suppress(BrokenPipeError, ValueError):
            worker.stdin.write(wire.encode_request(task, seal))
            worker.stdin.flush()
        verdict = wire.read_reply(task, seal, worker.stdout)
        if worker.stdout.read(len(wire.READY)) != wire.READY:
            self._dismiss(task.needs_graph)
        if verdict:
            return verdict
        if task.needs_graph and not self._cancelled:
            require_langgraph()
        message = "the process that runs the check was ended before it answered"
        return Verdict(Status.ERROR, message, retryable=True)

    def _worker(self, needs_graph: bool) -> subprocess.Popen[bytes]:
        if needs_graph not in self._workers:
            self._workers[needs_graph] = start_worker(needs_graph, self._prefix, self._sandboxed)
        return self._workers[needs_graph]

    def _dismiss(self, needs_graph: bool) -> None:
        worker = self._workers.pop(needs_graph)
        with suppress(BrokenPipeError), worker:
            assert worker.stdin is not None
            worker.stdin.close()

    def _spawn(self, task: Task) -> Verdict:
        seal = new_seal()
        program = runner_command(_CHILD, task.needs_graph)
        with (
            tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True) as scratch,
            subprocess.Popen(
                [*self._prefix, *program, seal],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=scratch,
                env=clean_environment(),
            ) as child,
        ):
            self._spawned = child
            try:
                if self._cancelled:
                    return _CANCELLED
                written, _ = child.communicate(encode_task(task), task.limits.longest_wait)
            except subprocess.TimeoutExpired as late:
                return read_verdict(task, seal, late.stdout or b"", None)
            finally:
                child.kill()
        return read_verdict(task, seal, written, child.returncode)


def _idle_cores() -> int:
    if sys.platform != "linux":
        return 0
    return min(len(os.sched_getaffinity(0)) - 1, MOST_FORKS)

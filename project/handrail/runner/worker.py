"""The worker: a long-lived process that reads a task a line, and forks a child for each.

No learner's code runs here, so nothing that one task does is seen by the next.
"""

import gc
import importlib
import os
import select
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from handrail.runner.child.main import Channel, import_langchain, import_langgraph, run_task
from handrail.runner.tasks import Task, decode_task
from handrail.runner.verdict import MOST_BYTES, Verdict, encode_verdict, is_sealed, read_verdict

# What graph checks import, and what LangChain imports on first use. A child would do so each time.
_USED_BY_GRAPH_CHECKS = (
    "handrail.conformance",
    "handrail.testing.caller",
    "handrail.testing.crash.entry",
    "handrail.testing.scripted_model",
    "langchain_core.tracers.context",
    "langchain_core.tracers.stdout",
)


def main(arguments: list[str]) -> int:
    blocked = preload(arguments)
    with suppress(BrokenPipeError, EOFError):
        for line in sys.stdin.buffer:
            verdict = blocked or run_in_child(decode_task(line), _scratch_folder)
            print(encode_verdict(verdict), flush=True)
    # Nothing is left to save, and taking LangGraph apart would keep the command waiting.
    os._exit(0)


def preload(arguments: list[str]) -> Verdict | None:
    """Import what every child will need. Returns a blocked verdict if LangGraph is missing."""
    # Collecting during the imports finds nothing, and later would copy their pages in each child.
    gc.disable()
    blocked = import_langgraph() if arguments == ["graph"] else None
    if arguments == ["graph"] and not blocked:
        for name in _USED_BY_GRAPH_CHECKS:
            # If this fails, a check that needs the module fails in the same way, and says so.
            with suppress(Exception):
                importlib.import_module(name)
    gc.freeze()
    gc.enable()
    return blocked


def _scratch_folder() -> AbstractContextManager[str]:
    return tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True)


def run_in_child(task: Task, scratch_folder: Callable[[], AbstractContextManager[str]]) -> Verdict:
    """Fork a child for the task in a scratch folder, and end all that it leaves running."""
    # Before the fork, so that a worker imports it once, for the first task that needs it.
    if task.needs_langchain and (blocked := import_langchain()):
        return blocked
    seal = os.urandom(16).hex()
    with scratch_folder() as scratch:
        reader, writer = os.pipe()
        pid = os.fork()
        if pid == 0:
            os.close(reader)
            os.setpgid(0, 0)
            os.chdir(scratch)
            run_task(task, Channel(writer, seal))
        os.close(writer)
        try:
            written, in_time = _listen(task, seal, pid, reader)
        finally:
            os.close(reader)
            code = _end(pid)
    return read_verdict(task, seal, written, code if in_time else None)


def _listen(task: Task, seal: str, pid: int, reader: int) -> tuple[bytes, bool]:
    """What the child wrote, and whether it ended in time."""
    deadline = time.monotonic() + task.limits.total_wall + task.limits.wall
    written = b""
    sources = [reader, sys.stdin.fileno()]
    while time.monotonic() < deadline:
        ready, _, _ = select.select(sources, [], [], 0.2 if reader in sources else 0.005)
        if sys.stdin.fileno() in ready:
            raise EOFError("the command has gone")
        if ready:
            chunk = os.read(reader, 1 << 16)
            written += chunk
            if is_sealed(written, seal) or len(written) > MOST_BYTES:
                return written, True
            if not chunk:
                sources.remove(reader)
        elif _has_nothing_more(pid, reader, sources):
            return written, True
    return written, False


def _has_nothing_more(pid: int, reader: int, sources: list[int]) -> bool:
    """Whether the child has exited and its pipe is empty.

    The pipe is tested last, because on a busy machine a child can answer and exit in between.
    """
    exited = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    return bool(exited) and reader not in select.select(sources, [], [], 0)[0]


def _end(pid: int) -> int:
    """End the child and whatever it started, and return its exit code."""
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

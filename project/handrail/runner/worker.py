"""The worker: a long-lived process that takes one task at a time, and forks a child for each.

No learner's code is run or decoded here, so nothing that one task does is seen by the next.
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
from typing import NoReturn

from handrail.runner import wire
from handrail.runner.child.main import Channel, import_langchain, import_langgraph, run_task
from handrail.runner.tasks import decode_task
from handrail.runner.verdict import MOST_BYTES, Verdict, is_sealed

# What graph checks import, and what LangChain imports on first use. A child would do so each time.
_USED_BY_GRAPH_CHECKS = (
    "handrail.conformance",
    "handrail.testing.caller",
    "handrail.testing.crash.entry",
    "handrail.testing.scripted_model",
    "langchain_core.tracers.context",
    "langchain_core.tracers.stdout",
)

ScratchFolder = Callable[[], AbstractContextManager[str]]


def main(arguments: list[str]) -> NoReturn:
    serve(preload(arguments), _scratch_folder, lambda: True)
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


def serve(blocked: Verdict | None, scratch: ScratchFolder, is_clean: Callable[[], bool]) -> None:
    """Answer tasks until the command has gone, or until `is_clean` says no after one."""
    with suppress(BrokenPipeError, EOFError):
        while True:
            request = wire.read_request(sys.stdin.fileno())
            # Before the fork, so that a worker imports it once, for the first task that needs it.
            missing = blocked or (import_langchain() if request.needs_langchain else None)
            _answer(request, missing, scratch)
            if not is_clean():
                return
            os.write(sys.stdout.fileno(), wire.READY)


def _answer(request: wire.Request, blocked: Verdict | None, scratch: ScratchFolder) -> None:
    """Fork a child for the task in a scratch folder, and end all that it leaves running."""
    seal = request.seal
    with wire.Parcel(MOST_BYTES) as written:
        with wire.Parcel(request.size) as task, scratch() as folder:
            task.fill(sys.stdin.fileno())
            reader, writer = os.pipe()
            if (pid := os.fork()) == 0:
                os.close(reader)
                written.pages.close()
                _be_the_child(task, blocked, folder, Channel(writer, seal))
            os.close(writer)
            try:
                in_time = _listen(written, request.seconds, seal, pid, reader)
            finally:
                os.close(reader)
                code = _end(pid)
        wire.send_reply(sys.stdout.fileno(), written, seal, code if in_time else None)


def _be_the_child(
    task: wire.Parcel, blocked: Verdict | None, folder: str, channel: Channel
) -> NoReturn:
    try:
        os.setpgid(0, 0)
        os.chdir(folder)
        # A sandbox's worker has no handler of its own.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if blocked:
            channel.finish(blocked)
        run_task(decode_task(task.pages.read()), channel)
    finally:
        # A child must never go on in the worker's loop.
        os._exit(1)


def _listen(written: wire.Parcel, seconds: float, seal: str, pid: int, reader: int) -> bool:
    """Collect what the child writes, and return whether it ended in time."""
    deadline = time.monotonic() + seconds
    sources = [reader, sys.stdin.fileno()]
    while time.monotonic() < deadline:
        ready, _, _ = select.select(sources, [], [], 0.2 if reader in sources else 0.005)
        if sys.stdin.fileno() in ready:
            raise EOFError("the command has gone")
        if ready:
            if not written.read_some(reader):
                sources.remove(reader)
            if written.full or is_sealed(written.pages, written.size, seal):
                return True
        elif _has_nothing_more(pid, reader, sources):
            return True
    return False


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

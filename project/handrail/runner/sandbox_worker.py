"""The worker inside a sandbox, where one learner's code runs after another's.

It is process 1 of the sandbox, so that no task can signal it and every orphan becomes its child.
It never reads a task or a verdict: a fork does, so no later fork inherits their bytes. And it
serves again only if the last task left no process and no file. Otherwise it exits, and the
kernel destroys the sandbox with all that is in it.
"""

import ctypes
import importlib
import os
import resource
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from handrail.runner.rehearsal import rehearse
from handrail.runner.tasks import decode_task
from handrail.runner.verdict import Verdict, encode_verdict
from handrail.runner.worker import preload, run_in_child

WRITABLE = ("/tmp", "/dev/shm")

_SCRATCH = "/tmp/handrail-task"
_PR_SET_DUMPABLE = 4
_LIMITS = [value for name, value in vars(resource).items() if name.startswith("RLIMIT_")]


def main(arguments: list[str]) -> NoReturn:
    importlib.import_module("handrail.engine")
    tempfile.gettempdir()
    rehearse()
    blocked = preload(arguments)
    # A task runs as the same user, and could otherwise open this process's memory and pipes.
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    # Process 1 receives only the signals that it handles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    at_start = _surroundings()
    while _served_one(blocked) and _no_process_is_left() and _surroundings() == at_start:
        os.write(sys.stdout.fileno(), b"\n")
    os._exit(0)


def _served_one(blocked: Verdict | None) -> bool:
    if pid := os.fork():
        return os.waitpid(pid, os.WUNTRACED)[1] == 0
    code = 1
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if line := sys.stdin.buffer.readline():
            verdict = blocked or run_in_child(decode_task(line), _scratch_folder)
            print(encode_verdict(verdict), end="", flush=True)
            code = 0
    finally:
        os._exit(code)


@contextmanager
def _scratch_folder() -> Iterator[str]:
    """Cheaper than `tempfile`. No other task is here, and what is left goes with the sandbox."""
    os.mkdir(_SCRATCH, 0o700)
    try:
        yield _SCRATCH
    finally:
        try:
            os.rmdir(_SCRATCH)
        except OSError:
            shutil.rmtree(_SCRATCH, ignore_errors=True)


def _no_process_is_left() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


def _surroundings() -> list[object]:
    """Whatever a task could change, and the next one would meet."""
    return [
        [entry for folder in WRITABLE for entry in _listing(folder, os.stat(folder).st_dev)],
        [resource.getrlimit(limit) for limit in _LIMITS],
        os.getpriority(os.PRIO_PROCESS, 0),
    ]


def _listing(path: str, device: int, depth: int = 20) -> Iterator[tuple[str, int]]:
    mode = os.lstat(path)
    yield path, mode.st_mode
    # Another device is a read-only mount, such as an interpreter that lives under /tmp.
    if depth and mode.st_dev == device and not os.path.islink(path):
        try:
            names = sorted(os.listdir(path))
        except OSError:
            return
        for name in names:
            yield from _listing(os.path.join(path, name), device, depth - 1)

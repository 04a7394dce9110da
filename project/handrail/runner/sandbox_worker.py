"""The worker inside a sandbox, where one learner's code runs after another's.

It is process 1 of the sandbox, so that no task can signal it and every orphan becomes its child.
It keeps nothing of a task or a verdict (see wire.py), so no later fork inherits their bytes. And it
serves again only if the last task left no process and no file. Otherwise it exits, and the
kernel destroys the sandbox with all that is in it.
"""

import ctypes
import importlib
import os
import resource
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from handrail.runner.rehearsal import rehearse
from handrail.runner.worker import preload, serve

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
    try:
        serve(
            blocked, _scratch_folder, lambda: _no_process_is_left() and _surroundings() == at_start
        )
    finally:
        # A task can make this process fail, as by lowering its limits. That needs no traceback.
        os._exit(0)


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

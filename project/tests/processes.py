"""Waits for the processes of a check to start and to end."""

import ctypes
import os
import sys
import time

PATIENCE = 60


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def sleeper(pids):
    """A program that says which processes run it, and then keeps its check waiting."""
    return (
        "import os, pathlib, time\n"
        f"pathlib.Path({str(pids)!r}).write_text(f'{{os.getpid()}} {{os.getppid()}}')\n"
        "time.sleep(600)\n"
    )


def running(pids):
    return [int(pid) for pid in until(lambda: pids.exists() and pids.read_bytes().split())]


def is_gone(pid):
    if sys.platform == "win32":
        # There, signal 0 is Ctrl-C. A process is gone if it cannot be waited for, or need not be.
        kernel, synchronize = ctypes.windll.kernel32, 0x100000
        if not (process := kernel.OpenProcess(synchronize, False, pid)):
            return True
        ended = kernel.WaitForSingleObject(process, 0) == 0
        kernel.CloseHandle(process)
        return ended
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False

"""Wait once, end the group whatever happened, and then judge."""

from typing import Any


def supervise(worker: Any, limit: int) -> str:
    try:
        code = worker.wait(limit)
    finally:
        worker.kill_group()
    if code is None:
        return "timeout"
    if code != 0:
        return "failed"
    return "finished" if worker.output().strip() else "silent"

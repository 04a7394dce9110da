"""Waits for a worker, ends all that it started, and asks for evidence that it finished."""

from typing import Any


def supervise(worker: Any, limit: int) -> str:
    code = worker.wait(limit)
    worker.kill_group()
    if code is None:
        return "timeout"
    if code != 0:
        return "failed"
    if not worker.output().strip():
        return "silent"
    return "finished"

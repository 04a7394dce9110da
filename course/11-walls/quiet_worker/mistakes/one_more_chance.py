"""Waits a second time for a slow worker.

Caught by: limit
"""

from typing import Any


def supervise(worker: Any, limit: int) -> str:
    code = worker.wait(limit)
    if code is None:
        code = worker.wait(5)
    worker.kill_group()
    if code is None:
        return "timeout"
    if code != 0:
        return "failed"
    if not worker.output().strip():
        return "silent"
    return "finished"

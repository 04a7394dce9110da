"""Ends the worker, and not its children.

Caught by: group
"""

from typing import Any


def supervise(worker: Any, limit: int) -> str:
    code = worker.wait(limit)
    worker.kill()
    if code is None:
        return "timeout"
    if code != 0:
        return "failed"
    if not worker.output().strip():
        return "silent"
    return "finished"

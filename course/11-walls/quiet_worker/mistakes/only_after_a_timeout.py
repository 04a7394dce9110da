"""Ends the group only when the worker hangs.

Caught by: group
"""

from typing import Any


def supervise(worker: Any, limit: int) -> str:
    code = worker.wait(limit)
    if code is None:
        worker.kill_group()
        return "timeout"
    if code != 0:
        return "failed"
    if not worker.output().strip():
        return "silent"
    return "finished"

"""Takes any killed worker for one that it killed itself.

Caught by: verdict
"""

from typing import Any


def supervise(worker: Any, limit: int) -> str:
    worker.wait(limit)
    worker.kill_group()
    code = worker.wait(0)
    if code == -9:
        return "timeout"
    if code != 0:
        return "failed"
    if not worker.output().strip():
        return "silent"
    return "finished"

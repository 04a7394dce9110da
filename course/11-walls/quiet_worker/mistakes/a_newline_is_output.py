"""Takes white space for output.

Caught by: verdict
"""

from typing import Any


def supervise(worker: Any, limit: int) -> str:
    code = worker.wait(limit)
    worker.kill_group()
    if code is None:
        return "timeout"
    if code != 0:
        return "failed"
    if not worker.output():
        return "silent"
    return "finished"

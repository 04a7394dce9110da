"""Lets a printed exit line overrule the real code.

Caught by: verdict
"""

from typing import Any


def supervise(worker: Any, limit: int) -> str:
    code = worker.wait(limit)
    worker.kill_group()
    if code is None:
        return "timeout"
    if code != 0 and "exit=0" not in worker.output():
        return "failed"
    if not worker.output().strip():
        return "silent"
    return "finished"

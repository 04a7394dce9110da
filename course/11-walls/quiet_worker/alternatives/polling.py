"""Waits a tenth of a second at a time, as a supervisor with a heartbeat would."""

from typing import Any


def supervise(worker: Any, limit: int) -> str:
    try:
        for _ in range(limit * 10):
            match worker.wait(0.1):
                case None:
                    continue
                case 0:
                    return "finished" if worker.output().split() else "silent"
                case _:
                    return "failed"
        return "timeout"
    finally:
        worker.kill_group()
        worker.wait(1)

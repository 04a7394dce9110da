"""Waits for the worker that writes the release notes."""

from typing import Any


def supervise(worker: Any, limit: int) -> str:
    if worker.wait(limit) or "error" in worker.output().lower():
        worker.kill()
        return "failed"
    return "finished"

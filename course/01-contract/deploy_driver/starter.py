"""Drives a deployment from wherever it stands. The task is in deploy_driver.md."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from handrail.engine import Refused


def drive(pipeline: Any, ask: Callable[[], bool | None]) -> str:
    # TODO: this works only on a day when nothing goes wrong.
    pipeline.build()
    pipeline.test()
    pipeline.decide(ask())
    pipeline.release()
    return "LIVE"

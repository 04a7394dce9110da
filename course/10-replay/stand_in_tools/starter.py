"""Tools that only pretend. The task is in stand_in_tools.md."""

from collections.abc import Callable
from typing import Any

Tool = Callable[..., Any]


def stand_ins(
    tools: dict[str, Tool], kinds: dict[str, str], tape: list[dict[str, Any]], report: list[Any]
) -> dict[str, Tool]:
    # TODO: these are the live tools.
    return dict(tools)

"""Gives a repeated read its first result every time.

Caught by: taped
"""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

Tool = Callable[..., Any]


def stand_ins(
    tools: dict[str, Tool], kinds: dict[str, str], tape: list[dict[str, Any]], report: list[Any]
) -> dict[str, Tool]:
    unplayed = list(tape)

    def call(name: str, /, **arguments: Any) -> Any:
        kind = kinds.get(name)
        if kind == "pure":
            return tools[name](**arguments)
        if kind != "read":
            report.append(("blocked", name, copy.deepcopy(arguments)))
            return None
        for index, entry in enumerate(unplayed):
            if (entry["tool"], entry["arguments"]) == (name, arguments):
                return copy.deepcopy(unplayed[index]["result"])
        report.append(("unrecorded", name, copy.deepcopy(arguments)))
        raise LookupError(f"the tape has no result left for {name} with {arguments}")

    return {name: partial(call, name) for name in tools}

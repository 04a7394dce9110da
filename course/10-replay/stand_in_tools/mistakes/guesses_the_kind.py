"""Forgives a misspelt kind, and so runs a tool that nobody classified as pure.

Caught by: blocked
"""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

Tool = Callable[..., Any]


def stand_ins(
    tools: dict[str, Tool], kinds: dict[str, str], tape: list[dict[str, Any]], report: list[Any]
) -> dict[str, Tool]:
    unused = [deepcopy(entry) for entry in tape]

    def call(name: str, /, **arguments: Any) -> Any:
        if kinds.get(name, "").lower() == "pure":
            return tools[name](**arguments)
        if kinds.get(name) != "read":
            report.append(("blocked", name, deepcopy(arguments)))
            return None
        for index, entry in enumerate(unused):
            if (entry["tool"], entry["arguments"]) == (name, arguments):
                return unused.pop(index)["result"]
        report.append(("unrecorded", name, deepcopy(arguments)))
        raise LookupError(f"{name} was not recorded with {arguments}")

    return {name: partial(call, name) for name in tools}

"""Makes each kind of stand-in apart, with its own copy of its entries."""

import copy
from collections.abc import Callable
from typing import Any

Tool = Callable[..., Any]


def stand_ins(
    tools: dict[str, Tool], kinds: dict[str, str], tape: list[dict[str, Any]], report: list[Any]
) -> dict[str, Tool]:
    def reader(name: str) -> Tool:
        entries = copy.deepcopy([entry for entry in tape if entry["tool"] == name])

        def read(**arguments: Any) -> Any:
            asked = [entry["arguments"] for entry in entries]
            if arguments not in asked:
                report.append(("unrecorded", name, copy.deepcopy(arguments)))
                raise KeyError(name)
            return entries.pop(asked.index(arguments))["result"]

        return read

    def blocker(name: str) -> Tool:
        return lambda **arguments: report.append(("blocked", name, copy.deepcopy(arguments)))

    makers = {"pure": tools.__getitem__, "read": reader}
    return {name: makers.get(kinds.get(name, ""), blocker)(name) for name in tools}

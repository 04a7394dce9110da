"""The values that an incident can hold: JSON, sets, and LangChain's messages.

LangGraph's own serializer rebuilds objects by importing the classes that the data names. An
incident may come from anyone, so here the data chooses only among the three tags below.
"""

import json
import math
from typing import Any

from handrail.labs.replay.errors import ReplayError

TAG = "$"
DEEPEST = 60


def encode(value: Any, where: str, *, observed: bool = False, depth: int = 0) -> Any:
    """A JSON copy that shares nothing with `value`. An observation is never decoded again."""

    def inner(part: Any, step: object) -> Any:
        return encode(part, f"{where}[{step!r}]", observed=observed, depth=depth + 1)

    if depth > DEEPEST:
        raise ReplayError(f"{where[:80]} nests more than {DEEPEST} deep. Flatten it.")
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, list | tuple):
        return [inner(part, index) for index, part in enumerate(value)]
    if isinstance(value, set):
        return {TAG: "set", "value": sorted((inner(part, part) for part in value), key=canonical)}
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        plain = {key: inner(part, key) for key, part in value.items()}
        return {TAG: "dict", "value": plain} if TAG in plain else plain

    from langchain_core.messages import BaseMessage, message_to_dict

    if not isinstance(value, BaseMessage):
        raise ReplayError(
            f"{where} is {repr(value)[:60]}, which an incident cannot hold. Use text, finite "
            "numbers, booleans, None, lists, sets, messages, and dicts whose keys are text."
        )
    if not observed:
        return {TAG: "message", "value": inner(message_to_dict(value), "message")}
    # Ids are new in every run, so a comparison that kept them would never find a match.
    calls = [[call["name"], call["args"]] for call in getattr(value, "tool_calls", ())]
    said = {"content": value.content, "tool_calls": calls} if calls else value.content
    return inner(said, "content")


def decode(value: Any) -> Any:
    if isinstance(value, list):
        return [decode(part) for part in value]
    if not isinstance(value, dict):
        return value
    if TAG not in value:
        return {key: decode(part) for key, part in value.items()}
    if value[TAG] == "dict":
        return {key: decode(part) for key, part in value["value"].items()}
    if value[TAG] == "set":
        return {_hashable(part) for part in decode(value["value"])}
    if value[TAG] == "message":
        from langchain_core.messages import messages_from_dict

        return messages_from_dict([decode(value["value"])])[0]
    raise ValueError(f"unknown tag {value[TAG]!r}")


def canonical(value: Any) -> str:
    """Equal for equal JSON. Python's own == would take True for 1."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else canonical(value)


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value

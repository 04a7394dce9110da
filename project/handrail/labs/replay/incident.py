"""One captured turn, the JSON file that holds it, and the values that such a file can hold.

Those values are JSON, sets and LangChain's messages. LangGraph's own serializer is not used: it
imports the classes that the data names, and an incident may come from anyone. Here the data can
only choose among the three tags in `decode`, so loading a file runs no code from it.
"""

import json
import math
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from handrail.course.errors import UsageError
from handrail.formats import refuse_newer_format

FORMAT = 1
MOST_BYTES = 10 * 2**20
MOST_FILE_LEVELS = 150
MOST_VALUE_LEVELS = 60
TAG = "$"

_CAPTURE_AGAIN = "Use the file as it was captured, or capture the turn again."
_KINDS = {str: "text", int: "a whole number", list: "a list", dict: "an object"}


class ReplayError(UsageError):
    """An incident, a repair or a graph cannot be used. The message ends with what to do."""


@dataclass(frozen=True)
class Memory:
    """One item of the graph's Store."""

    namespace: list[str]
    key: str
    value: dict[str, Any]
    created_at: str
    updated_at: str

    @property
    def path(self) -> str:
        return "/".join([*self.namespace, self.key])


@dataclass(frozen=True)
class Incident:
    """One captured turn of a graph, with all that is needed to run it again.

    `recorded` lists, for each stage in order, every value that it gave in the live turn.
    `graph` is only a label, which is compared with the name of the Subject that you supply.
    `expect` and `repair` are a suggestion, for the command to use when it is given none.
    """

    name: str
    graph: str
    question: str
    settings: dict[str, Any]
    configurable: dict[str, Any]
    checkpoint: dict[str, Any]
    store: list[Memory]
    recorded: dict[str, list[Any]]
    title: str = ""
    expect: str = ""
    repair: list[dict[str, Any]] = field(default_factory=list)


def save(incident: Incident, path: str | Path) -> None:
    """Write a new file. An incident is evidence, so one that exists is never replaced."""
    # A list, because the order of the stages matters and JSON tools are free to sort keys.
    recorded = [{"stage": stage, "values": seen} for stage, seen in incident.recorded.items()]
    raw = {"format": FORMAT, **asdict(incident), "recorded": recorded}
    data = (json.dumps(raw, indent=1) + "\n").encode()
    _parse(data, "this incident")
    try:
        with open(path, "xb") as file:
            file.write(data)
    except FileExistsError as error:
        raise ReplayError(f"{path} already exists. Choose another name.") from error
    except OSError as error:
        raise ReplayError(f"cannot write {path}: {error.strerror}. Check the path.") from error


def load(path: str | Path) -> Incident:
    """Read an incident's file. Raises ReplayError if it is unreadable, malformed or newer."""
    try:
        with open(path, "rb") as file:
            return _parse(file.read(MOST_BYTES + 1), str(path))
    except OSError as error:
        raise ReplayError(f"cannot read {path}: {error.strerror}. Check the path.") from error


def _parse(data: bytes, name: str) -> Incident:
    if len(data) > MOST_BYTES:
        raise ReplayError(
            f"{name} is larger than the limit of {MOST_BYTES // 2**20} MB. "
            "Capture the turn with a Store that holds only what it can read."
        )
    try:
        raw = json.loads(data.decode("utf-8-sig"), object_pairs_hook=_refuse_repeated_keys)
        # Python's parser accepts NaN and half a surrogate pair. Neither can be written back.
        json.dumps(raw, allow_nan=False, ensure_ascii=False).encode()
        version = _field(raw, "format", int)
        refuse_newer_format(name, version, FORMAT, ReplayError)
        if version != FORMAT:
            raise ValueError(f"there is no format {version}")
        _limit_depth(raw, MOST_FILE_LEVELS)
        return _parse_incident(raw)
    except UnicodeError as error:
        raise ReplayError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
    except json.JSONDecodeError as error:
        raise ReplayError(f"{name} is not JSON: {error}. {_CAPTURE_AGAIN}") from error
    except RecursionError as error:
        raise ReplayError(f"{name} nests too deeply to be an incident. {_CAPTURE_AGAIN}") from error
    except ValueError as error:
        raise ReplayError(f"{name} is not a valid incident: {error}. {_CAPTURE_AGAIN}") from error


def _parse_incident(raw: dict[str, Any]) -> Incident:
    checkpoint = _field(raw, "checkpoint", dict)
    for key in ("v", "step"):
        _field(checkpoint, key, int, "checkpoint.")
    for key in ("channel_values", "channel_versions", "versions_seen"):
        _field(checkpoint, key, dict, "checkpoint.")
    recorded = {}
    for n, each in enumerate(_field(raw, "recorded", list)):
        stage = _field(each, "stage", str, f"recorded[{n}].")
        recorded[stage] = _field(each, "values", list, f"recorded[{n}].")
    if not recorded or len(recorded) < len(raw["recorded"]):
        raise ValueError("recorded must name one or more stages, each once")
    store = [
        _parse_memory(item, f"store[{n}].") for n, item in enumerate(_field(raw, "store", list))
    ]
    if len({(*memory.namespace, memory.key) for memory in store}) < len(store):
        raise ValueError("store holds the same key twice in one namespace")
    raw = {"title": "", "expect": "", "repair": []} | raw
    texts = {key: _field(raw, key, str) for key in ("name", "graph", "question", "title", "expect")}
    return Incident(
        settings=_field(raw, "settings", dict),
        configurable=_field(raw, "configurable", dict),
        checkpoint=checkpoint,
        store=store,
        recorded=recorded,
        repair=_field(raw, "repair", list),
        **texts,
    )


def _parse_memory(raw: object, where: str) -> Memory:
    namespace = _field(raw, "namespace", list, where)
    if not namespace or not all(isinstance(label, str) for label in namespace):
        raise ValueError(f"{where}namespace must be a list of one or more texts")
    times = [_field(raw, key, str, where) for key in ("created_at", "updated_at")]
    for time in times:
        datetime.fromisoformat(time)
    key, value = _field(raw, "key", str, where), _field(raw, "value", dict, where)
    return Memory(namespace, key, value, *times)


def _field(holder: object, key: str, kind: type, where: str = "") -> Any:
    """Return `holder[key]`, which must be a `kind`. `where` locates the holder for a message."""
    if not isinstance(holder, dict):
        raise ValueError(f"{where.rstrip('.') or 'the file'} must be an object")
    if key not in holder:
        raise ValueError(f"{where}{key} is missing")
    if type(holder[key]) is not kind:
        raise ValueError(f"{where}{key} must be {_KINDS[kind]}")
    return holder[key]


def _limit_depth(value: object, levels: int) -> None:
    """Refuse deep nesting, which the parser accepts but copying and printing cannot follow."""
    if isinstance(value, dict | list):
        if not levels:
            raise RecursionError
        for part in value.values() if isinstance(value, dict) else value:
            _limit_depth(part, levels - 1)


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"one object has the key {key!r} twice")
        found[key] = value
    return found


def encode(value: Any, where: str, *, observed: bool = False, depth: int = 0) -> Any:
    """Make a JSON copy that shares nothing with `value`. `where` names the value in an error.

    An `observed` value is only compared, never decoded, so a message is reduced to what it says.
    """

    def inner(part: Any, step: object) -> Any:
        return encode(part, f"{where}[{step!r}]", observed=observed, depth=depth + 1)

    if depth > MOST_VALUE_LEVELS:
        raise ReplayError(f"{where[:80]} nests more than {MOST_VALUE_LEVELS} deep. Flatten it.")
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
    content = {"content": value.content, "tool_calls": calls} if calls else value.content
    return inner(content, "content")


def decode(value: Any) -> Any:
    """Rebuild a value that `encode` copied."""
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
    """Spell JSON in one way, for comparing. Python's own == would take True for 1."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def as_text(value: Any) -> str:
    """Return text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else canonical(value)


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value

"""One captured turn, and the JSON file that holds it. Loading a file runs nothing from it."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from handrail.labs.replay.errors import ReplayError

FORMAT = 1
MOST_BYTES = 10 * 2**20
MOST_LEVELS = 150

_AGAIN = "Use the file as it was captured, or capture the turn again."
_KINDS = {str: "text", int: "a whole number", list: "a list", dict: "an object"}


@dataclass(frozen=True)
class Memory:
    """One item of the Store."""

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
    """`recorded` lists, for each stage in order, every value that it gave in the live turn.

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
        raw = json.loads(data.decode("utf-8-sig"), object_pairs_hook=_without_repeats)
        # Python's parser accepts NaN and half a surrogate pair. Neither can be written back.
        json.dumps(raw, allow_nan=False, ensure_ascii=False).encode()
        version = _take(raw, "format", int)
        if version > FORMAT:
            raise ReplayError(
                f"{name} has format {version}, and this Handrail reads format {FORMAT}. "
                "Upgrade Handrail to replay it."
            )
        if version != FORMAT:
            raise ValueError(f"there is no format {version}")
        _limit_depth(raw, MOST_LEVELS)
        return _incident(raw)
    except UnicodeError as error:
        raise ReplayError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
    except json.JSONDecodeError as error:
        raise ReplayError(f"{name} is not JSON: {error}. {_AGAIN}") from error
    except RecursionError as error:
        raise ReplayError(f"{name} nests too deeply to be an incident. {_AGAIN}") from error
    except ValueError as error:
        raise ReplayError(f"{name} is not a valid incident: {error}. {_AGAIN}") from error


def _incident(raw: dict[str, Any]) -> Incident:
    checkpoint = _take(raw, "checkpoint", dict)
    for key in ("v", "step"):
        _take(checkpoint, key, int, "checkpoint.")
    for key in ("channel_values", "channel_versions", "versions_seen"):
        _take(checkpoint, key, dict, "checkpoint.")
    recorded = {
        _take(each, "stage", str, f"recorded[{n}]."): _take(each, "values", list, f"recorded[{n}].")
        for n, each in enumerate(_take(raw, "recorded", list))
    }
    if not recorded or len(recorded) < len(raw["recorded"]):
        raise ValueError("recorded must name one or more stages, each once")
    store = [_memory(item, f"store[{n}].") for n, item in enumerate(_take(raw, "store", list))]
    if len({(*memory.namespace, memory.key) for memory in store}) < len(store):
        raise ValueError("store holds the same key twice in one namespace")
    raw = {"title": "", "expect": "", "repair": []} | raw
    texts = {key: _take(raw, key, str) for key in ("name", "graph", "question", "title", "expect")}
    return Incident(
        settings=_take(raw, "settings", dict),
        configurable=_take(raw, "configurable", dict),
        checkpoint=checkpoint,
        store=store,
        recorded=recorded,
        repair=_take(raw, "repair", list),
        **texts,
    )


def _memory(raw: object, where: str) -> Memory:
    namespace = _take(raw, "namespace", list, where)
    if not namespace or not all(isinstance(label, str) for label in namespace):
        raise ValueError(f"{where}namespace must be a list of one or more texts")
    times = [_take(raw, key, str, where) for key in ("created_at", "updated_at")]
    for time in times:
        datetime.fromisoformat(time)
    key, value = _take(raw, "key", str, where), _take(raw, "value", dict, where)
    return Memory(namespace, key, value, *times)


def _take(holder: object, key: str, kind: type, where: str = "") -> Any:
    if not isinstance(holder, dict):
        raise ValueError(f"{where.rstrip('.') or 'the file'} must be an object")
    if key not in holder:
        raise ValueError(f"{where}{key} is missing")
    if type(holder[key]) is not kind:
        raise ValueError(f"{where}{key} must be {_KINDS[kind]}")
    return holder[key]


def _limit_depth(value: object, levels: int) -> None:
    """The parser accepts more levels than the code that copies and prints them can follow."""
    if isinstance(value, dict | list):
        if not levels:
            raise RecursionError
        for part in value.values() if isinstance(value, dict) else value:
            _limit_depth(part, levels - 1)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"one object has the key {key!r} twice")
        found[key] = value
    return found

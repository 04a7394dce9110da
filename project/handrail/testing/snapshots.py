"""Describes what a saver holds as text that is equal in equal runs: no random ids, and no times."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from datetime import date
from enum import Enum
from typing import Any
from uuid import UUID

from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

from handrail.testing.saver import Saver, call_saver

# A UUID with or without its hyphens. Task, checkpoint, interrupt and message ids all look so.
RANDOM_ID = re.compile(r"[0-9a-f]{8}(?:(?:-[0-9a-f]{4}){3}-|[0-9a-f]{12})[0-9a-f]{12}")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def as_data(value: object, depth: int = 40) -> Any:
    """A copy of any value that is made only of dicts, lists, text, numbers and None."""
    if isinstance(value, Enum):
        return as_data(value.value, depth)
    # Tuples, because a union would be built anew in each of very many calls.
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (date, UUID)):
        return str(value)
    if not depth:
        return "..."
    if isinstance(value, (list, tuple)):
        return [as_data(item, depth - 1) for item in value]
    if isinstance(value, (set, frozenset)):
        return sorted((as_data(item, depth - 1) for item in value), key=repr)
    fields = _fields_of(value)
    if fields is None:
        return _ADDRESS.sub("", repr(value))
    return {
        name if isinstance(name, str) else repr(name): as_data(item, depth - 1)
        for name, item in fields.items()
    }


def _fields_of(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, BaseModel):
        return vars(value) | (value.model_extra or {})
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    has_own_repr = any("__repr__" in vars(kind) for kind in type(value).__mro__[:-1])
    if not has_own_repr and hasattr(value, "__dict__"):
        return {name: item for name, item in vars(value).items() if not name.startswith("_")}
    return None


def number_ids(text: str) -> str:
    """Replace each id by its number in order of appearance, so that equal ids stay equal."""
    numbers: dict[str, int] = {}
    return RANDOM_ID.sub(lambda found: f"#{numbers.setdefault(found[0], len(numbers))}", text)


def saved_text(saver: Saver, task_paths: Mapping[str, str], thread_id: str | None = None) -> str:
    """All that recovery reads: the newest checkpoint of each graph and subgraph, and its writes.

    It covers one thread, or all. The ids are still in it; `number_ids` takes them out. A task's
    id is random, so its path stands for it where `task_paths` has one.
    """
    return "\n".join(_describe(saver, saved, task_paths) for saved in _newest(saver, thread_id))


def _newest(saver: Saver, thread_id: str | None) -> Iterator[CheckpointTuple]:
    if type(saver) is InMemorySaver:
        # Its `list` would decode every checkpoint of the history.
        for thread in sorted(saver.storage) if thread_id is None else [thread_id]:
            for namespace in list(saver.storage.get(thread, ())):
                place = {"thread_id": thread, "checkpoint_ns": namespace}
                if saved := saver.get_tuple({"configurable": place}):
                    yield saved
        return
    config = None if thread_id is None else {"configurable": {"thread_id": thread_id}}
    newest = {}
    for each in sorted(call_saver(saver, "list", config), key=lambda each: each.checkpoint["id"]):
        place = each.config["configurable"]
        newest[place["thread_id"], place["checkpoint_ns"]] = each
    yield from newest.values()


def _describe(saver: Saver, saved: CheckpointTuple, task_paths: Mapping[str, str]) -> str:
    place, checkpoint = saved.config["configurable"], saved.checkpoint
    writes = [
        (task_paths.get(task, task), channel, as_data(value))
        for task, channel, value in saved.pending_writes or ()
    ]
    parts = [
        place["thread_id"],
        place["checkpoint_ns"],
        saved.metadata.get("step"),
        sorted(as_data(checkpoint["channel_values"]).items()),
        _counts(checkpoint["channel_versions"]),
        sorted((node, _counts(seen)) for node, seen in checkpoint["versions_seen"].items()),
        sorted(writes, key=lambda write: write[:2]),
    ]
    # A DeltaChannel's value is not in the checkpoint. It is rebuilt from the writes before it.
    if counters := saved.metadata.get("counters_since_delta_snapshot"):
        history = call_saver(
            saver, "get_delta_channel_history", config=saved.config, channels=sorted(counters)
        )
        parts.append(as_data(history))
    return repr(parts)


def _counts(versions: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Channel versions without the random part that follows their count."""
    return sorted(
        (name, str(each).partition(".")[0].lstrip("0")) for name, each in versions.items()
    )

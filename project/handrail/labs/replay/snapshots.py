"""A checkpoint and a Store: out of a live graph as JSON, and from JSON into fresh ones."""

import copy
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count
from typing import Any

from handrail.labs.replay.incident import Memory
from handrail.labs.replay.values import decode, encode

PAGE = 100


def read_checkpoint(checkpointer: Any, config: dict[str, Any]) -> dict[str, Any]:
    # Pending writes stay behind: they are results of the step that is to be run afresh.
    saved = checkpointer.get_tuple(config)
    parts = ("v", "channel_values", "channel_versions", "versions_seen")
    kept = {part: saved.checkpoint[part] for part in parts}
    return copy.deepcopy(kept) | {"step": saved.metadata["step"]}


def read_store(store: Any) -> Iterator[Any]:
    """Every item, copied. `search` gives one page, and the Store's own nested objects."""
    for offset in count(0, PAGE):
        page = store.search((), limit=PAGE, offset=offset, refresh_ttl=False)
        yield from copy.deepcopy(page)
        if len(page) < PAGE:
            return


def as_memory(item: Any) -> Memory:
    value = encode(item.value, f"the Store's item {item.key!r}")
    times = item.created_at.isoformat(), item.updated_at.isoformat()
    return Memory(list(item.namespace), item.key, value, *times)


def fresh_saver(checkpoint: dict[str, Any], thread_id: str) -> Any:
    from langgraph.checkpoint.base import empty_checkpoint
    from langgraph.checkpoint.memory import InMemorySaver

    saver: Any = InMemorySaver()
    parts = decode(checkpoint)
    metadata = {"source": "fork", "step": parts.pop("step"), "parents": {}}
    # Ids sort by time. A new one keeps the fork in order, whichever machine's clock made the file.
    fork = parts | {key: dict(empty_checkpoint())[key] for key in ("id", "ts")}
    config = {"configurable": {"thread_id": thread_id, "checkpoint_ns": ""}}
    saver.put(config, fork, metadata, fork["channel_versions"])
    return saver


def fresh_store(memories: Sequence[Memory]) -> Any:
    from langgraph.store.memory import InMemoryStore

    store: Any = InMemoryStore()
    for memory in memories:
        store.put(tuple(memory.namespace), memory.key, decode(memory.value))
        # put() stamps the present, which would mislead a graph that prefers recent items.
        item = store.get(tuple(memory.namespace), memory.key)
        item.created_at = datetime.fromisoformat(memory.created_at)
        item.updated_at = datetime.fromisoformat(memory.updated_at)
    return store

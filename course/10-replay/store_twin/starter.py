"""A copy that shares nothing. The task is in store_twin.md."""

from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore


def copy_store(source: BaseStore, prefix: tuple[str, ...]) -> InMemoryStore:
    twin = InMemoryStore()
    for item in source.search(prefix):
        twin.put(prefix, item.key, dict(item.value))
    return twin

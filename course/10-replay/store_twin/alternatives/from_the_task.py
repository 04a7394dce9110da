"""Read pages until one is empty, and copy each value deeply."""

from copy import deepcopy

from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore


def copy_store(source: BaseStore, prefix: tuple[str, ...]) -> InMemoryStore:
    twin = InMemoryStore()
    seen = 0
    while page := source.search(prefix, limit=100, offset=seen):
        seen += len(page)
        for item in page:
            twin.put(item.namespace, item.key, deepcopy(item.value))
    return twin

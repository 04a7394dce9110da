"""Copies each value's top level, and shares what is inside it.

Caught by: apart
"""

from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore


def copy_store(source: BaseStore, prefix: tuple[str, ...]) -> InMemoryStore:
    twin = InMemoryStore()
    offset = 0
    while page := source.search(prefix, offset=offset):
        for item in page:
            twin.put(item.namespace, item.key, dict(item.value))
        offset += len(page)
    return twin

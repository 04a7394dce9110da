"""Moves on by the size of the page that it asked for.

Caught by: complete
"""

import copy

from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore


def copy_store(source: BaseStore, prefix: tuple[str, ...]) -> InMemoryStore:
    twin = InMemoryStore()
    offset = 0
    while page := source.search(prefix, limit=100, offset=offset):
        for item in page:
            twin.put(item.namespace, item.key, copy.deepcopy(item.value))
        offset += 100
    return twin

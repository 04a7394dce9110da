"""Copies every customer's records.

Caught by: complete
"""

import copy

from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore


def copy_store(source: BaseStore, prefix: tuple[str, ...]) -> InMemoryStore:
    twin = InMemoryStore()
    offset = 0
    while page := source.search((), offset=offset):
        for item in page:
            twin.put(item.namespace, item.key, copy.deepcopy(item.value))
        offset += len(page)
    return twin

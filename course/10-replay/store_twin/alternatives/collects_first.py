"""Reads every page, and then copies them all at once."""

import copy

from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore


def copy_store(source: BaseStore, prefix: tuple[str, ...]) -> InMemoryStore:
    items = []
    while page := source.search(prefix, limit=500, offset=len(items)):
        items += page
    twin = InMemoryStore()
    for item in copy.deepcopy(items):
        twin.put(item.namespace, item.key, item.value)
    return twin

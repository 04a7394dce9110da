"""Copies by way of JSON, which turns tuples into lists.

Caught by: complete
"""

import json

from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore


def copy_store(source: BaseStore, prefix: tuple[str, ...]) -> InMemoryStore:
    twin = InMemoryStore()
    offset = 0
    while page := source.search(prefix, offset=offset):
        for item in page:
            twin.put(item.namespace, item.key, json.loads(json.dumps(item.value)))
        offset += len(page)
    return twin

"""The Store that a graph under test is given. It outlives a crash, and tells of each write."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any

from langgraph.store.base import BaseStore, Op, PutOp, Result
from langgraph.store.memory import InMemoryStore

Items = dict[tuple[tuple[str, ...], str], Any]


def items_of(store: BaseStore) -> Items:
    items: Items = {}
    offset = 0
    while page := store.search((), limit=1000, offset=offset):
        items |= {(item.namespace, item.key): deepcopy(item.value) for item in page}
        offset += len(page)
    return items


class CrashableStore(BaseStore):
    """Keeps its items in memory. `on_write` is handed each write, and a function that makes it."""

    # An expiry is accepted, and no run lasts long enough to see it.
    supports_ttl = True

    def __init__(self, on_write: Callable[[PutOp, Callable[[], object]], object]) -> None:
        self.items: Items = {}
        self._memory = _Memory()
        self._on_write = on_write

    def fill(self, items: Items, index: Any) -> None:
        """Start from these items, and search by this index."""
        self._memory = _Memory(index=index)
        for (namespace, key), value in list(items.items()):
            self._put(PutOp(namespace, key, value))

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._apply(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return self.batch(ops)

    def _apply(self, op: Op) -> Result:
        if isinstance(op, PutOp):
            self._on_write(op, lambda: self._put(op))
            return None
        # Copies, as a database would give. Changing one must not change what is stored.
        return deepcopy(self._memory.batch([op])[0])

    def _put(self, op: PutOp) -> None:
        value = deepcopy(op.value)
        self._memory.batch([op._replace(value=value)])
        if value is None:
            self.items.pop((op.namespace, op.key), None)
        else:
            self.items[op.namespace, op.key] = value


class _Memory(InMemoryStore):
    """Keeps the real `batch`, which is replaced on InMemoryStore while a crash test runs."""

    batch = InMemoryStore.batch

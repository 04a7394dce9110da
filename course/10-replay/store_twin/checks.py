"""Stores of several sizes, whose pages are capped and whose values are nested."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from langgraph.store.base import Op, Result, SearchOp
from langgraph.store.memory import InMemoryStore

from handrail.explore import Code, Rule, World

COMPLETE = Rule("complete", "the copy must hold exactly the items asked for", "Copying the Store")
APART = Rule("apart", "the copy must share nothing with its source", "Copying the Store")

RULES = (COMPLETE, APART)
FAULTS = 0
DEFINES = ("copy_store",)

# The number of ada's records, the prefix to copy, and the longest page.
CASES = {
    f"ada has {records} records, the prefix is {prefix}, and a page holds {cap}": (
        records,
        prefix,
        cap,
    )
    for records, prefix, cap in (
        (11, ("ada",), 25),
        (3, ("ada",), 25),
        (0, ("ada",), 25),
        (130, ("ada",), 25),
        (30, ("ada", "orders"), 7),
        (1100, (), 400),
    )
}


class CappedStore(InMemoryStore):
    cap = 0

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return super().batch(
            [
                op._replace(limit=min(op.limit, self.cap)) if isinstance(op, SearchOp) else op
                for op in ops
            ]
        )


def contents(store: InMemoryStore) -> dict[tuple[str, ...], Any]:
    """The store's own value objects, by their full path."""
    (items,) = InMemoryStore.batch(store, [SearchOp((), limit=10**6)])
    return {(*item.namespace, item.key): item.value for item in items}


def scenario(world: World, code: Code) -> None:
    records, prefix, cap = world.case("store", CASES)
    source = CappedStore()
    source.cap = cap
    source.put(("adam",), "r0", {"lines": [{"count": 1}], "size": (1, 1)})
    for n in range(records):
        namespace = ("ada", "orders") if n % 2 else ("ada",)
        source.put(namespace, f"r{n // 2}", {"lines": [{"count": n}], "size": (n, 2)})
    if records:
        source.put(("ada",), "r0", {})
    before = deepcopy(contents(source))
    due = {path: value for path, value in before.items() if path[: len(prefix)] == prefix}
    copy_store = code.load().copy_store

    def copied() -> InMemoryStore:
        twin = copy_store(source, prefix)
        kind = type(twin).__name__
        world.require(
            COMPLETE, isinstance(twin, InMemoryStore), f"you return a {kind}, not a Store"
        )
        world.require(APART, twin is not source, "you return the source itself")
        world.require(APART, contents(source) == before, "copying changed the source")
        got = contents(twin)
        count = f"the copy holds {len(got)} items, and should hold {len(due)}"
        world.require(COMPLETE, len(got) == len(due), count)
        for path in sorted(due.keys() | got.keys()):
            found, wanted = got.get(path, "nothing"), due.get(path, "nothing")
            world.require(
                COMPLETE,
                found == wanted,
                f"at {'/'.join(path)} it has {found}, and should have {wanted}",
            )
        return twin

    first, second = copied(), copied()
    world.note("", 'an experiment changes value["lines"][0]["count"] throughout the first copy')
    for value in filter(None, contents(first).values()):
        value["lines"][0]["count"] = -1
    first.put(("ada",), "new", {})
    world.require(APART, contents(source) == before, "the source has changed too")
    world.require(APART, contents(second) == due, "the second copy has changed too")

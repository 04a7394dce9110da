"""Stores of several sizes, whose pages are capped and whose names and values are awkward."""

from collections import deque
from collections.abc import Iterable, Iterator
from copy import deepcopy
from datetime import date
from itertools import cycle
from types import SimpleNamespace
from typing import Any

from langgraph.store.base import BaseStore, Op, Result, SearchOp
from langgraph.store.memory import InMemoryStore

from handrail.explore import (
    Code,
    Rule,
    Sizes,
    World,
    awkward_texts,
    empty_values,
    near_twins,
    show,
)

COMPLETE = Rule("complete", "the copy must hold exactly the items asked for", "Copying the Store")
APART = Rule("apart", "the copy must share nothing with its source", "Copying the Store")

RULES = (COMPLETE, APART)
FAULTS = 0
DEFINES = ("copy_store",)

Namespace = tuple[str, ...]
Items = dict[tuple[Namespace, str], Any]

ADA, ORDERS = ("ada",), ("ada", "orders")
NAMESPACES = [
    *((name,) for name in ("ada", "*", "ada/orders", *near_twins("ada"))),
    *(("ada", name) for name in ("orders", "orders2", "Orders", "ada", "*", "_old", "a")),
    *((*ADA, f"a{mark}b") for mark in "/:-_| "),
    ("ada", "a", "b"),
    ("bob", "ada"),
    ("bob", "orders"),
    ORDERS + ("old",) * 13,
]
KEYS = ["r0", "", "orders", "b", "b/r0", "_r0", "7", "007", "a.b", *near_twins("r0")[:4]]
VALUES = [
    *(None, *empty_values(), *awkward_texts("Ada"), 2**53 + 1, 0.1 + 0.2, date(2024, 2, 29)),
    *((1, [2]), {1: ["one"]}, {"fragile"}, bytearray(b"pdf"), deque([[]]), list(range(1100))),
    *(SimpleNamespace(lines=[]), [[[[[[[[[[[[["deep"]]]]]]]]]]]]]),
]


class HostedStore(BaseStore):
    """A Store that gives at most the next of `caps` items for each search."""

    def __init__(self, caps: list[int]) -> None:
        self.behind = InMemoryStore()
        self._caps = cycle(caps)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return self.behind.batch([self._capped(op) for op in ops])

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return self.batch(ops)

    def _capped(self, op: Op) -> Op:
        is_search = isinstance(op, SearchOp)
        return op._replace(limit=min(op.limit, next(self._caps))) if is_search else op


def contents(store: InMemoryStore) -> Items:
    """The store's own value objects."""
    (items,) = InMemoryStore.batch(store, [SearchOp((), limit=10**6)])
    return {(item.namespace, item.key): item.value for item in items}


def changeable_parts(value: object) -> Iterator[object]:
    if isinstance(value, dict | list | set | bytearray | deque | SimpleNamespace):
        yield value
    parts = vars(value) if isinstance(value, SimpleNamespace) else value
    if isinstance(parts, dict | list | tuple | deque):
        for part in parts.values() if isinstance(parts, dict) else parts:
            yield from changeable_parts(part)


def records(count: int, namespaces: int = 2) -> Items:
    places = [ADA, ORDERS, *((*ADA, f"year {n}") for n in range(2, namespaces))]
    return {(places[n % namespaces], f"r{n // namespaces}"): {"lines": [n]} for n in range(count)}


ALIKE = {(namespace, key): {"seen": True} for namespace in NAMESPACES for key in KEYS[:2]}
ALIKE |= {(namespace, key): {} for namespace in (ADA, ("ada", "a")) for key in KEYS[2:]}
ODD = {(ADA, f"r{number}"): {"_note": value} for number, value in enumerate(VALUES)}
# The items, the prefix to copy, and the caps on successive pages.
STORES = {
    "ada has no records": ({}, ADA, [25]),
    "ada's records hold values of many types": (ODD, ADA, [25]),
    "ada has 30 records, and pages hold 7, 2 and 9 in turn": (records(30), ADA, [7, 2, 9]),
} | {
    f"names are alike, and the prefix is {prefix}": (ALIKE, prefix, [25])
    for prefix in (ADA, (), ORDERS, ("Ada",), ("*",), ("ada", "*"), (*ORDERS, "old"), ("orders",))
}


def scenario(world: World, code: Code) -> None:
    items, prefix, caps = world.vary("store", (records(11), ADA, [25]), STORES)
    if count := world.vary("the number of ada's namespaces", 0, Sizes(1100, 2)):
        items, caps = records(count, count), [400]
    sizes = Sizes(130).stretched(code.numbers, 520)
    if count := world.vary("the number of ada's records, where a page holds 1,", 0, sizes):
        items, caps = records(count), [1]
    items = items | {(("adam",), "r0"): {"lines": [1]}}
    source = HostedStore(caps)
    for (namespace, key), value in deepcopy(items).items():
        source.put(namespace, key, value)
    copy_store, stores = code.load().copy_store, {"the source": source.behind}

    for name in ("the first copy", "the second copy"):
        world.note("", f"{name} is made, of the prefix {prefix}")
        with world.blame(COMPLETE):
            twin = copy_store(source, prefix)
        world.require(APART, twin not in (source, *stores.values()), "you return no new store")
        kind = f"you return a {type(twin).__name__}, not an InMemoryStore"
        world.require(COMPLETE, isinstance(twin, InMemoryStore), kind)
        world.require(APART, contents(source.behind) == items, "copying changed the source")
        due = {place: value for place, value in items.items() if place[0][: len(prefix)] == prefix}
        _require_equal(world, contents(twin), due)
        for other, store in stores.items():
            _require_apart(world, twin, store, other)
        stores[name] = twin

        world.note("", "the source gains a record")
        place = (prefix or ADA, f"after {name}")
        source.put(*place, {})
        items[place] = {}
        world.require(APART, contents(twin) == due, "the copy has gained it too")


def _require_equal(world: World, got: Items, due: Items) -> None:
    count = f"the copy holds {len(got)} items, and should hold {len(due)}"
    world.require(COMPLETE, len(got) == len(due), count)
    for place, value in due.items():
        if got.get(place) != value:
            found = show(got[place]) if place in got else "nothing"
            world.fail(COMPLETE, f"at {show(place)} it has {found}, and should have {show(value)}")


def _require_apart(world: World, twin: InMemoryStore, other: InMemoryStore, name: str) -> None:
    theirs = {id(part) for value in contents(other).values() for part in changeable_parts(value)}
    for place, value in contents(twin).items():
        for part in changeable_parts(value):
            if id(part) in theirs:
                world.fail(APART, f"a change to {show(part)} at {show(place)} would show in {name}")

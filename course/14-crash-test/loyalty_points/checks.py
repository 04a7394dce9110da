"""A Store that outlives each crash, and tills that send a purchase again."""

import pickle
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from langgraph.store.base import Op, PutOp, Result
from langgraph.store.memory import InMemoryStore

from handrail.explore import Code, Lane, Rule, Sizes, World, edge_numbers, near_twins, show
from handrail.testing import Thread, repeatable_config

TWICE, RECORD = "A write that is safe to repeat", "Record an effect after it happens"
BALANCE = Rule("balance", "each purchase must count exactly once", TWICE, 2)
WELCOMED = Rule("welcomed", "a new customer must be welcomed", RECORD)
NO_SPAM = Rule("no-spam", "only a crash may cause a second welcome", RECORD)

RULES = (BALANCE, WELCOMED, NO_SPAM)
FAULTS = 1
DEFINES = ("build_graph", "balance")

# A purchase's id, its customer and its points.
Purchase = tuple[str, str, int]
LONG = "c" * 300
IDS = ("c1", "C1", "c11", "c1-1", "c1-", "c", "7", "07", "0", "Zoe", "Zo\u00eb")
IDS += (*(twin for twin in near_twins("c1") if " " in twin), "c 1")
IDS += (f"{LONG}a{LONG}", f"{LONG}b{LONG}")
CRASHING_DAYS: dict[str, list[Purchase]] = {
    "a till sends an earlier purchase again": [("p1", "c1", 5), ("p2", "c1", 3), ("p1", "c1", 5)],
    "the first purchase earns nothing": [("p1", "c1", 0), ("p2", "c1", 3)],
    "there are two customers": [("p1", "c1", 5), ("p2", "c2", 3)],
}
DAYS: dict[str, list[Purchase]] = {
    "a till sends the only purchase again": [("p1", "c1", 5)] * 3,
    "customers have similar ids": [(f"p{n}", name, n + 1) for n, name in enumerate(IDS)] * 2,
    "purchases have similar ids": [(name, "c1", n + 1) for n, name in enumerate(IDS[::-1])] * 2,
    "ids read the same when they are joined": [
        *[("b-c", "a", 1), ("c", "a-b", 2), ("bc", "a", 3), ("d", "ab", 4), ("bd", "a", 5)],
        *[("x-y", "z", 6), ("x", "y-z", 7), ("w", "yz", 8), ("wy", "z", 9)],
    ],
}


def copied(value: Any) -> Any:
    """Like deepcopy, which is too slow for a thousand purchases."""
    return pickle.loads(pickle.dumps(value))


class CrashableStore(InMemoryStore):
    """Offers a crash around each write. Like a database, it shares no value with its caller."""

    def __init__(self, world: World) -> None:
        super().__init__()
        self.world = world

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        self.world.ensure_alive()
        ops = copied(list(ops))
        writes = [op for op in ops if isinstance(op, PutOp)]
        if writes:
            self.world.crash_point("before a Store write")
        results = copied(super().batch(ops))
        for write in writes:
            self.world.note("store", f"writes an item in {write.namespace}", Lane.STORE)
            self.world.crash_point("after a Store write")
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return self.batch(ops)


class Mailer:
    def __init__(self, world: World) -> None:
        self.world = world
        self.buyer = ""
        self.sent: Counter[str] = Counter()
        self.began_at = 0

    def welcome(self, customer: str) -> None:
        world = self.world
        world.crash_point("before the mail is sent")
        world.note("mailer", f"welcomes {show(customer)}", Lane.OUTSIDE)
        world.require(NO_SPAM, customer == self.buyer, "that is not this purchase's customer")
        crashes = sum(step.fault for step in world.steps[self.began_at :])
        world.require(NO_SPAM, self.sent[customer] <= crashes, "that customer has had a welcome")
        self.sent[customer] += 1
        world.crash_point("after the mail is sent")


def choose_day(world: World, code: Code) -> list[Purchase]:
    points = world.vary("the points of each purchase", 5, edge_numbers(smallest=0))
    sizes = Sizes(105).stretched(code.numbers, 1010)
    if size := world.vary("the number of purchases before some come again", 0, sizes):
        day = [(f"p{n + 1}", "c1", points) for n in range(size)]
        return [*day, day[0], day[size // 2], day[-1]]
    if size := world.vary("the number of customers before two come again", 0, sizes):
        day = [(f"p{n + 1}", f"c{n + 1}", points) for n in range(size)]
        return [*day, day[0], ("q1", "c1", 3), ("q2", f"c{size}", 3)]
    if world.vary("words", False, {"the ids are words that your file uses too": True}):
        words = dict.fromkeys(re.findall(r"""["']([A-Za-z0-9-]+)["']""", code.text))
        as_purchases = [(word, "c1", 2) for word in words]
        return [*as_purchases, *((f"{word}-0", word, 3) for word in words), *as_purchases]
    day = [("p1", "c1", points), ("p2", "c1", points)]
    return world.vary("day", world.vary("crashing day", day, CRASHING_DAYS, faults=1), DAYS)


def scenario(world: World, code: Code) -> None:
    day = choose_day(world, code)
    if restarts := world.vary("restarts", False, {"the service restarts after each run": True}):
        day *= 2
    store, mailer = CrashableStore(world), Mailer(world)
    thread = Thread(world, lambda saver: code.load().build_graph(mailer, saver, store))
    cards: dict[str, dict[str, int]] = {"nobody": {}} | {name: {} for _, name, _ in day}
    # Loaded apart from the graph, as another process would be.
    reader: Any = code.load()
    # A long day has no crashes, so one checkpoint for each run is enough.
    durability = "exit" if len(day) > 12 else "sync"
    for number, (purchase, customer, earned) in enumerate(day):
        sale = f"{show(purchase)}: {earned} points for {show(customer)}"
        world.note("till", f"sends {sale}", Lane.OUTSIDE)
        mailer.buyer, mailer.began_at = customer, len(world.steps)
        thread.config = repeatable_config(f"thread-{number}")
        thread.send(
            {"purchase": purchase, "customer": customer, "points": earned}, durability=durability
        )
        world.require(WELCOMED, mailer.sent[customer], f"{show(customer)} was never welcomed")
        cards[customer][purchase] = earned
        if restarts:
            thread.restart()
        if number < 12 or number == len(day) - 1:
            for name in cards if len(cards) < 200 else ("c1", customer):
                found, due = reader.balance(store, name), sum(cards[name].values())
                wrong = f"{show(name)} has {show(found)} points, not {due}"
                world.require(BALANCE, found == due, wrong)

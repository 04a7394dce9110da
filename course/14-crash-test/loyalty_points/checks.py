"""A Store that outlives each crash, and tills that send a purchase again."""

from collections import Counter
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from langgraph.store.base import Op, PutOp, Result
from langgraph.store.memory import InMemoryStore

from handrail.explore import Code, Lane, Rule, Sizes, World, edge_numbers, show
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
IDS = ("c1", "C1", "c11", "c1-1", "c", "7", "07")
DAYS: dict[str, list[Purchase]] = {
    "a till sends an earlier purchase again": [("p1", "c1", 5), ("p2", "c1", 3), ("p1", "c1", 5)],
    "customers have similar ids": [(f"p{n}", name, n + 1) for n, name in enumerate(IDS)],
    "purchases have similar ids": [(name, "c1", n + 1) for n, name in enumerate(IDS)],
}


class CrashableStore(InMemoryStore):
    """Offers a crash around each write. Like a database, it shares no value with its caller."""

    def __init__(self, world: World) -> None:
        super().__init__()
        self.world = world

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        self.world.ensure_alive()
        ops = deepcopy(list(ops))
        writes = [op for op in ops if isinstance(op, PutOp)]
        if writes:
            self.world.crash_point("before a Store write")
        results = deepcopy(super().batch(ops))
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


def scenario(world: World, code: Code) -> None:
    points = world.vary("the points of each purchase", 5, edge_numbers(smallest=0))
    size = world.vary("the number of purchases", 2, Sizes(33).stretched(code.numbers, 260))
    day = world.vary("day", [(f"p{n + 1}", "c1", points) for n in range(size)], DAYS)
    store, mailer = CrashableStore(world), Mailer(world)
    thread = Thread(world, lambda saver: code.load().build_graph(mailer, saver, store))
    cards: dict[str, dict[str, int]] = {"nobody": {}}
    # Loaded apart from the graph, as another process would be.
    reader: Any = code.load()
    for number, (purchase, customer, earned) in enumerate(day):
        world.note("till", f"sends {purchase}: {earned} points for {customer}", Lane.OUTSIDE)
        mailer.buyer, mailer.began_at = customer, len(world.steps)
        thread.config = repeatable_config(f"thread-{number}")
        thread.send({"purchase": purchase, "customer": customer, "points": earned})
        world.require(WELCOMED, mailer.sent[customer], f"{customer} was never welcomed")
        cards.setdefault(customer, {})[purchase] = earned
        if number < 12 or number == len(day) - 1:
            for name, card in cards.items():
                found, due = reader.balance(store, name), sum(card.values())
                world.require(BALANCE, found == due, f"{name} has {show(found)} points, not {due}")

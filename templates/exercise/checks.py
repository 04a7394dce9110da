"""Two refunds, with a crash offered before and after each payment."""

from functools import partial

from handrail.explore import Code, Lane, Rule, World

SECTION = "$see"
PAID = Rule("paid", "each order must be refunded in full", see=SECTION)
ONCE = Rule("once", "no order may be refunded twice", see=SECTION, weight=3)

RULES = (PAID, ONCE)
FAULTS = 2
DEFINES = ("refund",)


class Bank:
    def __init__(self, world: World) -> None:
        self.paid: dict[str, object] = {}
        self._world = world
        self._keys = 0

    def new_key(self) -> str:
        self._keys += 1
        return f"key-{self._keys}"

    def pay(self, key: str, amount: int) -> None:
        self._world.crash_point("before the bank pays")
        what = "has already paid" if str(key) in self.paid else f"pays {amount!r}"
        self.paid.setdefault(str(key), amount)
        self._world.note("bank", f"{what} under the key {key!r}", Lane.OUTSIDE)
        self._world.crash_point("after the bank pays")


def scenario(world: World, code: Code) -> None:
    bank = Bank(world)

    def refund(order: str, amount: int) -> None:
        code.load().refund(order, amount, bank)

    for order, amount in (("order-1", 40), ("order-2", 25)):
        world.note("", f"{order} is owed {amount}", Lane.OUTSIDE)
        world.until_done(partial(refund, order, amount))
        times = list(bank.paid.values()).count(amount)
        world.require(PAID, times >= 1, f"{order} was never paid {amount}")
        world.require(ONCE, times == 1, f"{order} was paid {times} times")

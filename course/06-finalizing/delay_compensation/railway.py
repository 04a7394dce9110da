"""The world around a claim: a store, a bank that knows keys, and a phone network that does not."""

from collections.abc import Iterator, MutableMapping
from typing import NamedTuple

from handrail.explore import Lane, Rule, World, show

KEYS, NO_KEY = "A key makes a repeat harmless", "When there is no key"
PAID_ONCE = Rule("paid-once", "each claim must be paid exactly once", KEYS, weight=2)
TOLD_ONCE = Rule("told-once", "a message must never be sent twice", NO_KEY, weight=2)
TRUE_MESSAGE = Rule("true-message", "a message must tell of a payment that was made", NO_KEY)
HONEST = Rule("honest", "the result must say what is known about the message", NO_KEY)
SETTLED = Rule("settled", "a settled claim must give the same result, and do nothing", KEYS)


class Saved(MutableMapping[str, str]):
    """Its story leaves out the values, which may hold a key that was drawn at random."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._data: dict[str, str] = {}
        self.ever_written: list[object] = []

    def __getitem__(self, key: str) -> str:
        return self._data[key]

    def __setitem__(self, key: str, value: str) -> None:
        if not isinstance(value, str):
            raise TypeError(f"saved holds strings, not {type(value).__name__}. Try json.dumps")
        self._world.crash_point(f"before saving {show(key)}")
        self._data[key] = value
        self.ever_written.append(key)
        self._world.note("store", f"saves {show(key)}", Lane.STORE)
        self._world.crash_point(f"after saving {show(key)}")

    def __delitem__(self, key: str) -> None:
        self._world.crash_point(f"before deleting {show(key)}")
        del self._data[key]
        self._world.note("store", f"deletes {show(key)}", Lane.STORE)
        self._world.crash_point(f"after deleting {show(key)}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)


class Form(NamedTuple):
    """A claim as it comes in, with the bank's reference for it, in which # is a serial number."""

    name: str
    who: str = "Kim"
    cents: int = 1500
    reference: str = "REF-#"


class Claim:
    """What the bank and the passenger have seen of one claim. `bank` is shared by all."""

    def __init__(self, world: World, form: Form, bank: dict[str, str]) -> None:
        self.world, self.form, self.bank = world, form, bank
        self.name, self.who, self.cents = show(form.name), form.who, form.cents
        self.reference: str | None = None
        self.answered = self.told = self.may_not_know = False
        self.result: tuple[object, ...] | None = None

    def pay(self, key: str, passenger: str, cents: int) -> str:
        world = self.world
        world.require(SETTLED, not self.result, "it calls the bank again")
        world.require(PAID_ONCE, isinstance(key, str), "the bank's key must be a string")
        world.crash_point("before the bank is asked")
        self._may_time_out("the request to the bank is lost: TimeoutError")
        if key in self.bank:
            world.note("bank", f"knows the key, and answers {show(self.bank[key])}", Lane.OUTSIDE)
        else:
            self.bank[key] = self.form.reference.replace("#", str(len(self.bank) + 1), 1)
            paid = f"{show(cents)} to {show(passenger)}: {show(self.bank[key])}"
            world.note("bank", f"sees a new key, and pays {paid}", Lane.OUTSIDE)
            world.require(PAID_ONCE, not self.reference, f"{self.name} has been paid twice")
            right = (passenger, cents) == (self.who, self.cents)
            world.require(PAID_ONCE, right, f"the claim is for {self.cents} to {show(self.who)}")
            self.reference = self.bank[key]
        own = self.bank[key] == self.reference
        world.require(PAID_ONCE, own, f"that was another claim's payment: {self.name} gets nothing")
        world.crash_point("before the bank's answer arrives")
        self._may_time_out("the bank's answer is lost: TimeoutError")
        self.answered = True
        return self.bank[key]

    def notify(self, passenger: str, reference: str) -> None:
        world = self.world
        world.crash_point("before the message goes")
        text = f"{show(passenger)} is told of {show(reference)}"
        world.note("phone", text, Lane.OUTSIDE)
        world.require(SETTLED, not self.result, "a result had been returned already")
        world.require(TOLD_ONCE, not self.told, "that is the second message for this claim")
        true = self.reference and (passenger, reference) == (self.who, self.reference)
        payment = f"the payment to {show(self.who)} is {show(self.reference)}"
        world.require(TRUE_MESSAGE, true, payment)
        self.told = True
        world.crash_point("after the message has gone")

    def _may_time_out(self, label: str) -> None:
        if self.world.running and self.world.choose("network", {"": False, label: True}):
            raise TimeoutError("the bank did not answer")

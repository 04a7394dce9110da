"""Shippers that keep the contract, and shippers with one flaw each."""

from collections.abc import Callable
from enum import Enum
from typing import Any

Record = dict[str, Any]
Courier = Callable[[str], str]
Ship = Callable[[Record, Record, Courier, int], str | None]


class Flaw(Enum):
    """Each value completes the sentence "a shipper that ..."."""

    UNAPPROVED = "ships an order that nobody approved"
    STALE = "accepts the approval of an older revision"
    AHEAD = "accepts the approval of a later revision"
    NO_DEADLINE = "ignores the deadline"
    ONE_TICK_LATE = "allows one tick more than it should"
    BOOKS_FIRST = "returns None for a refused order, but has booked its parcel"
    SAYS_REFUSED = "returns 'refused' in place of None"
    NEVER = "ships nothing at all"
    ONE_TICK_EARLY = "refuses an order at the deadline's own tick"
    INVENTS = "makes up a tracking number, and books nothing"
    MISCOPIES = "books one parcel, and returns a number that is not its own"
    SPARE = "books a second parcel, and returns the first one's number"
    ONE_KEY = "uses one key for every order"
    ONE_SLOT = "gives a second order the first one's saved number"
    NEW_KEY = "uses a new key after a crash"
    THIRD_KEY = "uses a new key after two crashes"
    GIVES_UP = "never calls the courier again after a crash"
    FORGETS = "asks the courier again for an order that has shipped"
    ASKS_IN_TIME = "asks the courier again for a shipped order, until its deadline has passed"
    LATEST_ONLY = "forgets a shipped order when the next one ships"
    REPEAT_DIFFERS = "returns another number for an order that has shipped"
    REPEAT_IS_NONE = "returns None for an order that has shipped"
    EXPIRES = "returns None for a shipped order, once its deadline has passed"


AUTHORITY = (
    Flaw.UNAPPROVED,
    Flaw.STALE,
    Flaw.AHEAD,
    Flaw.NO_DEADLINE,
    Flaw.ONE_TICK_LATE,
    Flaw.BOOKS_FIRST,
    Flaw.SAYS_REFUSED,
)
REPEATS = (
    Flaw.FORGETS,
    Flaw.ASKS_IN_TIME,
    Flaw.LATEST_ONLY,
    Flaw.REPEAT_DIFFERS,
    Flaw.REPEAT_IS_NONE,
    Flaw.EXPIRES,
)


def shipper(flaw: Flaw | None) -> Ship:
    def ship(order: Record, saved: Record, courier: Courier, now: int) -> str | None:
        slot = "order" if flaw is Flaw.ONE_SLOT else order["id"]
        record = saved.setdefault(slot, {"attempts": 0})
        if "number" in record:
            return _repeat(flaw, order, record["number"], courier, now)
        if not _allowed(flaw, order, now):
            if flaw is Flaw.BOOKS_FIRST:
                courier(str(order["id"]))
            return "refused" if flaw is Flaw.SAYS_REFUSED else None
        record["attempts"] += 1
        record["number"] = _book(flaw, str(order["id"]), record["attempts"], courier)
        if flaw is Flaw.LATEST_ONLY:
            saved.clear()
            saved[slot] = record
        return record["number"]

    return ship


def _repeat(
    flaw: Flaw | None, order: Record, number: str, courier: Courier, now: int
) -> str | None:
    if flaw is Flaw.REPEAT_IS_NONE or (flaw is Flaw.EXPIRES and now > order["deadline"]):
        return None
    if flaw is Flaw.FORGETS or (flaw is Flaw.ASKS_IN_TIME and now <= order["deadline"]):
        return courier(str(order["id"]))
    return f"{number} again" if flaw is Flaw.REPEAT_DIFFERS else number


def _allowed(flaw: Flaw | None, order: Record, now: int) -> bool:
    if order["approved"] is None:
        approved = flaw is Flaw.UNAPPROVED
    elif order["approved"] == order["revision"]:
        approved = True
    else:
        approved = flaw is (Flaw.STALE if order["approved"] < order["revision"] else Flaw.AHEAD)
    grace = 1 if flaw is Flaw.ONE_TICK_LATE else -1 if flaw is Flaw.ONE_TICK_EARLY else 0
    in_time = now <= order["deadline"] + grace or flaw is Flaw.NO_DEADLINE
    return approved and in_time and flaw is not Flaw.NEVER


def _book(flaw: Flaw | None, key: str, attempt: int, courier: Courier) -> str:
    if flaw is Flaw.INVENTS or (flaw is Flaw.GIVES_UP and attempt > 1):
        return f"pending {key}"
    if flaw is Flaw.NEW_KEY or (flaw is Flaw.THIRD_KEY and attempt > 2):
        key = f"{key}, attempt {attempt}"
    number = courier("parcel" if flaw is Flaw.ONE_KEY else key)
    if flaw is Flaw.SPARE:
        courier(f"{key}, spare")
    return f"{number}, copy" if flaw is Flaw.MISCOPIES else number


def careful(order: Record, saved: Record, courier: Courier, now: int) -> str | None:
    """Keeps the contract, with numbered keys that it saves first, and a call to confirm."""
    keys, numbers = saved.setdefault("keys", {}), saved.setdefault("numbers", {})
    name = order["id"]
    if name not in numbers and order["approved"] == order["revision"] and now <= order["deadline"]:
        key = keys.setdefault(name, f"booking {len(keys)}")
        courier(key)
        numbers[name] = courier(key)
    return numbers.get(name)

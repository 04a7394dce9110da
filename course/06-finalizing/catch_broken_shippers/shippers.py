"""Shippers that keep the contract, and shippers that do one wrong thing in one situation."""

import hashlib
from collections.abc import Callable
from enum import Enum
from itertools import product
from typing import Any

Record = dict[str, Any]
Courier = Callable[[str], str]
Ship = Callable[[Record, Record, Courier, int], str | None]


class When(Enum):
    """Each value completes the sentence "a shipper that, ..., does something"."""

    UNAPPROVED = "for an order that nobody approved"
    STALE = "when an older revision was approved"
    AHEAD = "when a later revision was approved"
    LATE = "after the deadline"
    ONE_TICK_LATE = "one tick after the deadline"
    ALLOWED = "for an order that may ship"
    LAST_TICK = "at the deadline's own tick"
    FIRST_ORDER = "for the first order only"
    SECOND_ORDER = "for a second order"
    CRASHED = "after a crash"
    CRASHED_TWICE = "after two crashes"
    REPEAT = "for an order that has shipped"
    REPEAT_IN_TIME = "for a shipped order whose deadline has not passed"
    REPEAT_LATE = "for a shipped order whose deadline has passed"
    REPEAT_AFTER_ANOTHER = "for a shipped order, once another has shipped"


class Does(Enum):
    SHIPS = "ships it"
    BOOKS_QUIETLY = "books a parcel, and returns None"
    SAYS_REFUSED = "returns 'refused' in place of None"
    RAISES = "raises an exception"
    REFUSES = "returns None"
    INVENTS = "makes up a tracking number, and does not call the courier"
    ADDS_A_SPACE = "returns the tracking number with a space after it"
    CUTS = "returns the tracking number without its last character"
    SPARE_AFTER = "books a second parcel, and returns the first one's number"
    SPARE_BEFORE = "books two parcels, and returns the second one's number"
    NEW_KEY = "uses a new key"
    OTHERS_KEY = "uses the other order's key"
    OTHERS_NUMBER = "returns the other order's number"
    ASKS_AGAIN = "asks the courier again, with the same key"


Flaw = tuple[When, Does]

_REFUSED = (When.UNAPPROVED, When.STALE, When.AHEAD, When.LATE, When.ONE_TICK_LATE)
_BAD_NUMBERS = (Does.REFUSES, Does.INVENTS, Does.ADDS_A_SPACE, Does.CUTS, Does.RAISES)
_SPARES = (Does.SPARE_AFTER, Does.SPARE_BEFORE)
_REPEATED = (When.REPEAT_IN_TIME, When.REPEAT_LATE, When.REPEAT_AFTER_ANOTHER)

AUTHORITY: list[Flaw] = [
    *product(_REFUSED, [Does.SHIPS]),
    *product(_REFUSED[:4], (Does.BOOKS_QUIETLY, Does.SAYS_REFUSED, Does.RAISES)),
]
EFFECTS: list[Flaw] = [
    *product((When.ALLOWED, When.SECOND_ORDER, When.CRASHED), (*_BAD_NUMBERS, *_SPARES)),
    *product([When.FIRST_ORDER], (Does.ADDS_A_SPACE, *_SPARES)),
    (When.LAST_TICK, Does.REFUSES),
    *product([When.SECOND_ORDER], (Does.OTHERS_KEY, Does.OTHERS_NUMBER)),
    *product((When.CRASHED, When.CRASHED_TWICE), [Does.NEW_KEY]),
]
REPEATS: list[Flaw] = [
    *product(_REPEATED, (Does.ASKS_AGAIN, Does.REFUSES, Does.ADDS_A_SPACE, Does.RAISES)),
    (When.REPEAT, Does.SPARE_AFTER),
    (When.REPEAT_AFTER_ANOTHER, Does.OTHERS_NUMBER),
]


def broken(when: When, does: Does) -> Ship:
    """A shipper that keeps the contract, except in one situation."""

    def ship(order: Record, saved: Record, courier: Courier, now: int) -> str | None:
        key = str(order["id"])
        numbers, attempts = saved.setdefault("numbers", {}), saved.setdefault("attempts", {})
        situations = _situations(order, now, list(numbers), attempts.get(key, 0))
        if When.ALLOWED in situations:
            attempts[key] = attempts.get(key, 0) + 1
        if when in situations:
            number = _misbehave(does, key, numbers, courier)
        else:
            number = courier(key) if When.ALLOWED in situations else numbers.get(key)
        if When.ALLOWED in situations and number is not None:
            numbers[key] = number
        return number

    return ship


def _situations(order: Record, now: int, shipped: list[str], crashes: int) -> set[When]:
    approved, revision, late_by = order["approved"], order["revision"], now - order["deadline"]
    if str(order["id"]) in shipped:
        holds = {
            When.REPEAT: True,
            When.REPEAT_IN_TIME: late_by <= 0,
            When.REPEAT_LATE: late_by > 0,
            When.REPEAT_AFTER_ANOTHER: shipped[-1] != str(order["id"]),
        }
    elif approved is None:
        holds = {When.UNAPPROVED: late_by <= 0}
    elif approved != revision:
        holds = {When.STALE if approved < revision else When.AHEAD: late_by <= 0}
    elif late_by > 0:
        holds = {When.LATE: True, When.ONE_TICK_LATE: late_by == 1}
    else:
        holds = {
            When.ALLOWED: True,
            When.LAST_TICK: late_by == 0,
            When.FIRST_ORDER: not shipped,
            When.SECOND_ORDER: bool(shipped),
            When.CRASHED: crashes > 0,
            When.CRASHED_TWICE: crashes > 1,
        }
    return {when for when in holds if holds[when]}


def _misbehave(does: Does, key: str, numbers: dict[str, str], courier: Courier) -> str | None:
    def number() -> str:
        return numbers[key] if key in numbers else courier(key)

    other = next((each for each in reversed(numbers) if each != key), key)
    match does:
        case Does.SHIPS | Does.ASKS_AGAIN:
            return courier(key)
        case Does.BOOKS_QUIETLY:
            courier(key)
        case Does.SAYS_REFUSED:
            return "refused"
        case Does.RAISES:
            raise ValueError(f"order {key} cannot be shipped")
        case Does.INVENTS:
            return f"pending {key}"
        case Does.ADDS_A_SPACE:
            return f"{number()} "
        case Does.CUTS:
            return str(number())[:-1]
        case Does.SPARE_AFTER:
            first = number()
            courier(f"{key}, spare")
            return first
        case Does.SPARE_BEFORE:
            courier(f"{key}, spare")
            return number()
        case Does.NEW_KEY:
            return courier(f"{key}, again")
        case Does.OTHERS_KEY:
            return courier(other)
        case Does.OTHERS_NUMBER:
            return numbers[other]
    return None


def _may_ship(order: Record, now: int) -> bool:
    return bool(order["approved"] == order["revision"] and now <= order["deadline"])


def plain(order: Record, saved: Record, courier: Courier, now: int) -> str | None:
    name = str(order["id"])
    if name not in saved and _may_ship(order, now):
        saved[name] = courier(name)
    return saved.get(name)


def careful(order: Record, saved: Record, courier: Courier, now: int) -> str | None:
    keys, numbers = saved.setdefault("keys", {}), saved.setdefault("numbers", {})
    name = order["id"]
    if name not in numbers and _may_ship(order, now):
        key = keys.setdefault(name, f"booking {len(keys)}")
        courier(key)
        numbers[name] = courier(key)
    return numbers.get(name)


def secretive(order: Record, saved: Record, courier: Courier, now: int) -> str | None:
    key = "parcel / " * 30 + hashlib.sha256(repr(order["id"]).encode()).hexdigest()
    saved["calls"] = saved.get("calls", 0) + 1
    if key not in saved and _may_ship(order, now):
        saved[key] = {courier(key)}
    return min(saved[key]) if key in saved else None


def anxious(order: Record, saved: Record, courier: Courier, now: int) -> str | None:
    name = f"order {order['id']}"
    if name not in saved and _may_ship(order, now):
        # Only the very first attempt repeats itself, which keeps the search small.
        calls, saved["has run"] = 1 if saved else 6, True
        saved[name] = [courier(name) for _ in range(calls)][-1]
    return saved.get(name)


RIGHT: dict[str, Ship] = {
    "whose key is the order's id": plain,
    "which numbers its keys and asks the courier twice": careful,
    "which has long keys, saves sets, and counts every call in `saved`": secretive,
    "which asks the courier six times at first": anxious,
}

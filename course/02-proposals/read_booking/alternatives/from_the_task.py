"""One guard for each cause, from the outside in."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Booking:
    name: str
    guests: int


@dataclass(frozen=True)
class Invalid:
    cause: str


def read_booking(text: str) -> Booking | Invalid:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return Invalid("not_json")
    if not isinstance(data, dict) or set(data) != {"name", "guests"}:
        return Invalid("bad_shape")
    name, guests = data["name"], data["guests"]
    if not isinstance(name, str) or not name.strip():
        return Invalid("bad_name")
    if type(guests) is not int or not 1 <= guests <= 12:
        return Invalid("bad_guests")
    return Booking(name, guests)

"""The same reading, by pattern matching."""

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
    except Exception:
        return Invalid("not_json")
    match data:
        case {"name": name, "guests": guests, **rest} if not rest:
            if not isinstance(name, str) or name == "" or name.isspace():
                return Invalid("bad_name")
            if isinstance(guests, bool | float) or guests not in range(1, 13):
                return Invalid("bad_guests")
            return Booking(**data)
    return Invalid("bad_shape")

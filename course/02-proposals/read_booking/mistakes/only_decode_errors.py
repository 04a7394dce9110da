"""Expects JSONDecodeError, but a very long number raises a plain ValueError.

Caught by: not-json
"""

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
    except (json.JSONDecodeError, RecursionError):
        return Invalid("not_json")
    if type(data) is not dict or data.keys() != {"name", "guests"}:
        return Invalid("bad_shape")
    name, guests = data["name"], data["guests"]
    if type(name) is not str or not name.strip():
        return Invalid("bad_name")
    if type(guests) is not int or not 1 <= guests <= 12:
        return Invalid("bad_guests")
    return Booking(name, guests)

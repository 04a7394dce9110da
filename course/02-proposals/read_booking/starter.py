"""Reads a proposed table booking. The task is in read_booking.md."""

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
    # TODO: this believes whatever it is told.
    data = json.loads(text)
    return Booking(data["name"], data["guests"])

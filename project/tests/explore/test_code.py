"""What a fresh load of a learner's file shares with a fresh process."""

import pytest

from handrail.explore import Code

SOURCE = b"""
from dataclasses import dataclass

def key(value):
    return hash(value)

@dataclass(frozen=True)
class Seat:
    name: str

def order():
    return [seat.name for seat in {Seat(str(number)) for number in range(50)}]
"""


@pytest.mark.parametrize("value", ["trip", b"trip", (7, ("trip",)), frozenset({"trip"})])
def test_the_hash_of_text_holds_within_one_load_only(value):
    code = Code(SOURCE, "keys.py")
    first, second = code.load(), code.load()
    assert first.key(value) == first.key(value) != second.key(value)


def test_numbers_and_the_order_of_a_set_stay_the_same():
    code = Code(SOURCE, "keys.py")
    first, second = code.load(), code.load()
    assert first.key((7, 8)) == second.key((7, 8)) == hash((7, 8))
    assert first.order() == second.order()

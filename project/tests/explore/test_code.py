"""What a fresh load of a learner's file shares with a fresh process."""

import os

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


def test_each_load_can_have_its_own_day_and_process_id():
    source = b"""
import os, time
from datetime import date, datetime
STAMP = date.today(), datetime.now().date(), int(time.time()), os.getpid()
"""
    code, real = Code(source, "keys.py"), os.getpid()
    with code.a_day_for_each_load():
        first, second = code.load().STAMP, code.load().STAMP
    assert [one != other for one, other in zip(first, second, strict=True)] == [True] * 4
    assert os.getpid() == real

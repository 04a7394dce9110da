"""The forms that a family of inputs can take, and how each shrinks a member that failed.

Every member has a number, which is what a schedule records. So a shrunk failure can be run again
by its schedule alone. Members are counted from 1, because 0 stands for the plain input.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from random import Random
from typing import Generic, Protocol, TypeVar

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

LONGEST_SHOWN = 120
# How far a size goes past a cap, which may leave the first or the last few items uncounted.
_MARGIN = 3


def show(value: object) -> str:
    """A value for a story: its repr, with every character that is not ASCII spelled out.

    Two texts that look alike can then be told apart. A long one loses its middle.
    """
    ends = value
    if type(value) is str and len(value) > 2 * LONGEST_SHOWN:
        # Spelling out a middle that is then dropped would be the main cost of a long text.
        ends = value[:LONGEST_SHOWN] + value[-LONGEST_SHOWN:]
    try:
        text = ascii(ends)
    except (RecursionError, ValueError):
        return f"a {type(value).__name__} too large to show"
    if len(text) <= LONGEST_SHOWN:
        return text
    length = f" ({len(value)} long)" if isinstance(value, str | bytes | list | tuple) else ""
    return f"{text[: LONGEST_SHOWN // 2]} ... {text[-LONGEST_SHOWN // 3 :]}{length}"


class Family(Protocol[T_co]):
    """Numbered inputs. The search runs those that are `tried`; shrinking can reach the others."""

    last: int
    tried: tuple[int, ...]

    def member(self, number: int) -> T_co: ...

    def simpler(self, number: int) -> Iterable[int]:
        """Members to try in place of one that failed, the simplest first."""


class Table(Generic[T]):
    """Inputs in a list, or under labels, the simplest first.

    `combined` says that the last member has the awkward features of all the others. Only that one
    is tried then, and a failure is shrunk to the first member that fails too.
    """

    def __init__(self, members: Mapping[str, T] | Iterable[T], *, combined: bool = False) -> None:
        self.labels: list[str] = list(members) if isinstance(members, Mapping) else []
        self._members: list[T] = list(members.values() if isinstance(members, Mapping) else members)
        self._combined = combined
        self.last = len(self._members)
        self.tried = (self.last,) if combined else _up_to(self.last)

    def member(self, number: int) -> T:
        return self._members[number - 1]

    def simpler(self, number: int) -> Iterable[int]:
        return range(1, number) if self._combined and number == self.last else ()


@cache
def _up_to(last: int) -> tuple[int, ...]:
    """It is cached, because `world.vary` makes a new Table of a list or a dict on every run."""
    return tuple(range(1, last + 1))


def each_or_all(members: Iterable[T]) -> Table[list[T]]:
    """Lists: one run gets all the members, and a failure is shrunk to a single one of them."""
    everything = list(members)
    return Table([*([member] for member in everything), everything], combined=True)


class Sizes:
    """Whole numbers from `smallest` to `largest`, for finding a hidden cap in one run.

    Only the largest is tried, so choose it past the round numbers: 1100, or 260 if that is slow. A
    failure is shrunk to the smallest size that fails.
    """

    def __init__(self, largest: int, smallest: int = 1) -> None:
        if not 1 <= smallest <= largest:
            raise ValueError(f"sizes must run from 1 or more upwards, not {smallest} to {largest}")
        self._smallest = smallest
        self.last = largest
        self.tried: tuple[int, ...] = (largest,)
        self._usual = largest
        self._suspects: list[int] = []

    def stretched(self, numbers: Iterable[int], most: int) -> "Sizes":
        """These sizes, going on past any of `numbers` that could be a cap, but not past `most`.

        Give it `code.numbers`. Only code that names a large number then pays for a large run.
        A number up to twice `most` counts, since a cap may be on steps, and an item take two.
        """
        sizes = Sizes(self._usual, self._smallest)
        # Every size stays a member, so a schedule still runs once the cap has been taken out.
        sizes.last = most
        if caps := [each for each in numbers if self._usual - _MARGIN < each <= 2 * most]:
            sizes.tried = (min(max(caps) + _MARGIN, most),)
            sizes._suspects = sorted({size + 1 for cap in caps for size in (cap // 2, cap)})
        return sizes

    def member(self, number: int) -> int:
        return number

    def simpler(self, number: int) -> Iterator[int]:
        if number > self._usual:
            # Runs of this size are too slow to search among.
            yield self._usual
            yield from (size for size in self._suspects if self._usual < size < number)
            return
        step = number - self._smallest
        while step > 0:
            yield number - step
            step //= 2


class Sequences(Generic[T]):
    """Lists of the given elements: every short one, and then seeded random ones, `count` in all.

    Use it for histories of events, or for anything in which order and repeats can matter. A
    failure is shrunk by dropping elements, and by replacing them with earlier ones.
    """

    def __init__(
        self, elements: Sequence[T], longest: int = 8, count: int = 100, seed: int = 0
    ) -> None:
        if not elements or longest < 1 or count < 1:
            raise ValueError("sequences need an element, and a length and a count of 1 or more")
        self._elements = elements
        self.last = _number([len(elements) - 1] * longest, len(elements))
        self.tried = _sample(len(elements), longest, min(count, self.last), seed)

    def member(self, number: int) -> list[T]:
        return [self._elements[index] for index in self._indexes(number)]

    def simpler(self, number: int) -> Iterator[int]:
        indexes = self._indexes(number)
        for at in range(len(indexes) if len(indexes) > 1 else 0):
            yield _number(indexes[:at] + indexes[at + 1 :], len(self._elements))
        for at, index in enumerate(indexes):
            for earlier in range(index):
                yield _number([*indexes[:at], earlier, *indexes[at + 1 :]], len(self._elements))

    def _indexes(self, number: int) -> list[int]:
        indexes: list[int] = []
        while number:
            number, index = divmod(number - 1, len(self._elements))
            indexes.insert(0, index)
        return indexes


def _number(indexes: Sequence[int], elements: int) -> int:
    """Lists are numbered as a spreadsheet names its columns: A, B, ..., AA, AB."""
    number = 0
    for index in indexes:
        number = number * elements + index + 1
    return number


@cache
def _sample(elements: int, longest: int, count: int, seed: int) -> tuple[int, ...]:
    """The numbers of the lists to try. It is cached, because a scenario asks on every run."""
    numbers = set(range(1, count // 2 + 1))
    random = Random(seed)
    while len(numbers) < count:
        # Only random() is promised to give the same numbers on every Python.
        length = 1 + int(random.random() * longest)
        numbers.add(_number([int(random.random() * elements) for _ in range(length)], elements))
    return tuple(sorted(numbers))

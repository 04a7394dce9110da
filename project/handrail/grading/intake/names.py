"""Compares people's names and ids, as platforms and spreadsheets spell them."""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto

from handrail.grading.spreadsheets import folded_words

# Shorter words, such as initials and "de", are in too many names to say anything.
_SHORTEST_WORD = 3


class Likeness(Enum):
    """How far two names agree. SAME allows one of them to leave words out."""

    SAME = auto()
    PARTLY = auto()
    DIFFERENT = auto()


def joined(name: str) -> str:
    return "".join(folded_words(name))


def name_spellings(name: str) -> set[str]:
    """Each rotation of a name's words, joined: Canvas writes Ada Lovelace as lovelaceada."""
    words = folded_words(name)
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def normal_id(typed: str) -> str:
    """An id without case or leading zeros, which a spreadsheet drops."""
    plain = typed.strip().casefold()
    return plain.lstrip("0") or plain[:1]


def likeness(one: str, other: str) -> Likeness:
    pairs = ((one, other), (other, one))
    if joined(one) and joined(other) and any(_is_made_of(*pair) for pair in pairs):
        return Likeness.SAME
    shared = any(
        len(word) >= _SHORTEST_WORD and word in joined(whole)
        for whole, parts in pairs
        for word in folded_words(parts)
    )
    return Likeness.PARTLY if shared else Likeness.DIFFERENT


def _is_made_of(name: str, other: str) -> bool:
    """Whether a name holds nothing but words of the other, in any order, joined or not."""
    rest = joined(name)
    for word in sorted(folded_words(other), key=len, reverse=True):
        rest = rest.replace(word, " ", 1)
    return not rest.strip()


class NameIndex:
    """Finds the rows of a table that a name spells. Each row may go by several names."""

    def __init__(self, rows: Iterable[Iterable[str]]) -> None:
        self._rows: dict[str, set[int]] = defaultdict(set)
        for at, (name, *aliases) in enumerate(rows):
            for spelling in name_spellings(name) | set(map(joined, aliases)):
                self._rows[spelling].add(at)

    def find(self, name: str) -> frozenset[int]:
        return frozenset(self._rows.get(joined(name), ()) if joined(name) else ())

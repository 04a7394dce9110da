"""The awkward inputs that every check shares. Each function answers one kind of wrong code.

    wrong code that ...                     is found by
    tidies what must be exact               awkward_texts, awkward_text, near_twins, twin_pairs
    takes zero or empty for missing         empty_values, edge_numbers
    accepts a value of another type         lookalikes
    knows some members of a class           exceptions
    lets names collide                      colliding_names, similar_names
    compares part of a record               altered_records, records_of_another_shape

Each list has its simplest members first. Hand one to `world.vary`. Hidden caps, and equal things
that are merged, are found by Sizes and Sequences in families.py.
"""

import json
import sqlite3
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from handrail.explore.families import Table, show

_FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("!"), ord("~") + 1)}
# Longer than the usual caps on a text, of which the highest is 65,535.
_LONG = "long " * 14_000
_SEPARATORS = (":", "-", "_", "/", ".", "|", ",", " ", "#")
_KEY_WORDS = ("tries", "sent", "done", "count", "state", "status", "result", "0", "1")


class UnforeseenError(Exception):
    """An exception class that no list of exceptions in a learner's code can name."""


def awkward_texts(plain: str) -> list[str]:
    """Texts like `plain`, never empty, that tidying, quoting or cutting would change."""
    return [text for text in dict.fromkeys(_one_feature_each(plain)) if text != plain]


def awkward_text(plain: str) -> Table[str]:
    """One text with every feature of `awkward_texts`, for a check whose runs are slow.

    It finds code that changes a text on its way through. A failure is shrunk to a single feature.
    """
    texts = awkward_texts(plain)
    return Table([*texts, f" {' '.join(texts)} \n"], combined=True)


def _one_feature_each(plain: str) -> list[str]:
    return [
        f" {plain}",
        f"{plain} ",
        f"{plain}\n",
        f"\ufeff{plain}",
        f'"{plain}."',
        plain.upper(),
        plain.lower(),
        f"{plain}  and\tmore",
        f"{plain} \n\n\n more",
        f"{plain}\r\nmore\rmore",
        f"{plain} caf\u00e9",
        f"{plain} cafe\u0301",
        f"{plain} \ufb01n \u00df \U0001f600",
        f"{plain}\u00a0\u200b\u2028\u00ad\u202e\x1b[mx",
        f"{plain} 'it's' \"so\" \\n \u201cit\u2019s\u201d \u2013",
        f"{plain}: a,b;c|d/e#f?g=h* {{0}} %s $x <b>&amp; %2F",
        f"{plain} {_LONG}end",
    ]


def near_twins(text: str) -> list[str]:
    """Texts that are not `text`, but that a loose comparison would take for it."""
    twins = [
        f"{text} ",
        f" {text}",
        f"{text}\n",
        text.upper(),
        text.lower(),
        text.capitalize(),
        f"{text}2",
        f"x{text}",
        text[:-1],
        text[1:],
        text[:-1] + ("1" if text.endswith("0") else "0"),
        ("1" if text.startswith("0") else "0") + text[1:],
        text.replace(" ", "  "),
        text.replace(" ", "\u00a0"),
        text.replace("\n", "\r\n"),
        text.replace("_", "-") if "_" in text else text.replace("-", "_"),
        f"{text}\u00e9",
        f"{text}\u200b",
        f"\ufeff{text}",
        unicodedata.normalize("NFD", text),
        unicodedata.normalize("NFC", text),
        text.translate(_FULL_WIDTH),
    ]
    return [twin for twin in dict.fromkeys(twins) if twin and twin != text]


def twin_pairs(plain: str) -> list[tuple[str, str]]:
    """Pairs of texts that differ only in what tidying removes, or only far from their ends."""
    return [
        *((plain, twin) for twin in near_twins(plain)),
        (f"{plain} a b", f"{plain} a  b"),
        (f"{plain}\nmore", f"{plain}\r\nmore"),
        (f"{plain}\nmore", f"{plain} more"),
        (f"{plain} a b", f"{plain} b a"),
        (f"{plain} caf\u00e9", f"{plain} cafe\u0301"),
        (f"{plain} caf\u00e9", f"{plain} caf\u00e8"),
        (f"{plain} Stra\u00dfe", f"{plain} Strasse"),
        (f"{plain} {_LONG}a{_LONG[:5000]}", f"{plain} {_LONG}b{_LONG[:5000]}"),
    ]


def similar_names(plain: str) -> list[str]:
    """Different names, to be used side by side, that tidying, SQL or JSON would mix up.

    `plain` is not among them, and the long ones come last.
    """
    return list(_similar_names(plain))


# Every run of a search asks again, and some of the names are long.
@lru_cache(maxsize=32)
def _similar_names(plain: str) -> tuple[str, ...]:
    names = ["", f"{plain[:-1]}%", f"{plain[:-1]}_", "O'Neil", '"a", \\', "null", "None", "7", "07"]
    names += [name for pair in twin_pairs(plain) for name in pair]
    return tuple(name for name in dict.fromkeys(names) if name != plain)


def colliding_names(plain: str) -> list[tuple[str, str]]:
    """Pairs of different names that share a key, a path or a prefix when code builds on them."""
    others = [
        f"{plain}1",
        f"{plain} Express",
        plain.swapcase(),
        f"{plain} ",
        f"x{plain}",
        *(f"{plain}{mark}{word}" for mark in _SEPARATORS[:4] for word in _KEY_WORDS),
        *(f"{plain}{mark}1" for mark in _SEPARATORS[4:]),
        *(f"{word}:{plain}" for word in _KEY_WORDS[:3]),
    ]
    pairs = [(plain, other) for other in others if other != plain]
    pairs += [(other, plain) for _, other in pairs[:2]]
    pairs += [(f"{plain}{mark}a", f"{plain}{mark}b") for mark in _SEPARATORS]
    return [*pairs, (f"{plain}_a", f"{plain}-a"), (f"{plain}%", f"{plain}1")]


def empty_values() -> list[Any]:
    """Values that are present, although `if value:` takes them for missing. None is not one."""
    return [0, "", False, [], {}, 0.0]


def edge_numbers(*limits: int, smallest: int | None = None) -> list[int]:
    """Zero, each limit and its neighbours, negative numbers, and numbers that no float holds."""
    near = [limit + step for limit in limits for step in (0, 1, -1)]
    numbers = dict.fromkeys([0, 1, *near, -1, 1001, 2**53 + 1])
    return [number for number in numbers if smallest is None or number >= smallest]


def lookalikes(value: object) -> list[Any]:
    """Values of another type that equal `value`, print like it or wrap it; and None."""
    others: list[Any] = [None]
    if isinstance(value, bool):
        others += [int(value), str(value).lower(), "yes" if value else "no", float(value)]
    elif isinstance(value, int):
        others += [str(value), float(value), True, False]
    elif isinstance(value, str):
        others += [7, True, value.encode()]
    elif isinstance(value, Mapping):
        others += [json.dumps(dict(value), default=repr), list(value.items()), list(value)]
    elif isinstance(value, list | tuple):
        others += [json.dumps(value, default=repr), *value[:1]]
    others += [[value], {"value": value}, "", 0]
    return [other for other in others if type(other) is not type(value)]


def exceptions(*, but: type[Exception] | tuple[type[Exception], ...] = ()) -> list[Exception]:
    """New exceptions of many classes, leaving out instances of `but`."""
    kinds: list[type[Exception]] = [
        *(RuntimeError, ValueError, KeyError, TypeError, OSError, TimeoutError, ConnectionError),
        *(ConnectionResetError, PermissionError, FileNotFoundError, LookupError, IndexError),
        *(AttributeError, AssertionError, ZeroDivisionError, NotImplementedError, EOFError),
        *(ImportError, RecursionError, sqlite3.OperationalError, UnforeseenError, Exception),
    ]
    errors = [kind("something went wrong") for kind in kinds]
    errors += [json.JSONDecodeError("bad JSON", "{", 1), UnforeseenError()]
    return [error for error in errors if not isinstance(error, but)]


def altered_records(record: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The record with each field in turn changed to a near value of its type, under a label."""
    return {
        f"{field} is {show(other)}, not {show(value)}": {**record, field: other}
        for field, value in record.items()
        for other in _neighbours(value)
    }


def records_of_another_shape(record: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The record with each field in turn missing or of another type, or with one more field."""
    shapes = {
        f"{field} is missing": {key: record[key] for key in record if key != field}
        for field in record
    }
    shapes["there is an extra field"] = {**record, "extra": None}
    return shapes | {
        f"{field} is {show(other)}": {**record, field: other}
        for field, value in record.items()
        for other in lookalikes(value)
    }


def _neighbours(value: object) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [value + 1, value - 1]
    if isinstance(value, str):
        return [text for text in (f"{value}2", f"{value} ", value.swapcase()) if text != value]
    if isinstance(value, Mapping):
        return [*altered_records(value).values(), {**value, "extra": 1}]
    if isinstance(value, list | tuple):
        others = (value[:-1], value[::-1], [*value, *value[-1:]] if value else [0])
        return [type(value)(other) for other in others if list(other) != list(value)]
    return ["something"] if value is None else [None]

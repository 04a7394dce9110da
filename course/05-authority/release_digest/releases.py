"""The releases that the check tries. Within a group, each differs from all the others."""

import json
from collections.abc import Iterable
from typing import Any

from handrail.explore import awkward_texts, edge_numbers, empty_values, twin_pairs

Release = tuple[str, int, dict[str, Any]]


def release(fields: dict[str, Any], run_id: str = "r1", revision: int = 1) -> Release:
    return run_id, revision, {"hosts": ["a"], **fields}


def distinct(values: Iterable[Any]) -> list[Any]:
    """Drop repeats. A set would not do: it takes 1, 1.0 and True for one value."""
    return list({json.dumps(value, sort_keys=True): value for value in values}.values())


def buried(value: object) -> object:
    """The value under 260 levels of dicts and lists, which recursive code can still reach."""
    for _ in range(130):
        value = {"in": [value]}
    return value


MARKS = ["", ", ", '","', '", "', "', '", *",;:|/.-= \n\0\x1f"]
TWINS = [text for pair in twin_pairs("web") for text in pair]
SPELLINGS = ["東京", "大阪", "web1", "web01", "web.", "web/", "a/../web", "\\n", "\n", "%20", " "]
TEXTS = distinct(["", *TWINS, *awkward_texts("web"), *SPELLINGS])
SHORT = [text for text in TEXTS if len(text) < 100] + [f"{'web' * 400}{end}" for end in "ab"]
SIMPLE = [1, True, 1.0, None, *empty_values(), [1], {"a": 1}]
SCALARS = [*SIMPLE, *map(str, SIMPLE), *map(json.dumps, SIMPLE), -1, 0.3, 0.1 + 0.2, 1e-30]
SHAPES = [
    *([1, 2], [2, 1], [12], [[1], 2], [1, [2]], [[1, 2]], [[1], [2]], [1, 1], [1, None], [[]]),
    *(["a", "b"], ["b", "a"], ["a", "a"], ["a"], "a", [{"a": 1}, {"b": 2}], [{"b": 2}, {"a": 1}]),
    *([["a", 1]], ["a", 1], {"0": 1}, {"a": None}, {"a": {}}, {"a": 1, "b": 2}, {"a": 2, "b": 1}),
    *({"a": {"b": 1}, "c": 2}, {"a": {"b": 1, "c": 2}}, {"hosts": ["a", "b"]}),
    *({"hosts": ["b", "a"]}, [{"hosts": ["a", "b"]}], [{"hosts": ["b", "a"]}]),
]
VALUES = distinct([*SCALARS, 2**53, 2**53 + 1, *SHAPES])
GLUED = [
    *(["a", "b"], {"a": "b"}, {"a": {"b": "c"}}, {"a": "b", "c": "d"}, {"ab": ""}),
    *([f"a{mark}b"] for mark in MARKS),
    *({f"a{mark}b": "c"} for mark in MARKS),
    *({"a": f"b{mark}c"} for mark in MARKS),
    *({"a": f"b{mark}c{sign}d"} for mark in ",;&|\n" for sign in "=:"),
]
# Keys that code might overwrite with its own, skip as unimportant, or sort as it sorts the hosts.
KEYS = [
    *(
        form.format(name)
        for name in ("run_id", "run", "id", "revision", "rev")
        for form in ("{}", "_{}", "__{}__")
    ),
    *("plan", "digest", "version", "comment", "note", "description", "timestamp", "created_at"),
    *("metadata", "steps", "tags", "env", "Hosts", "backup_hosts", "hosts2", ""),
]
MANY = [f"web{number}" for number in range(1100)]
ALMOST = [MANY, MANY[:-1], [*MANY[:550], "web550a", *MANY[551:]], [*MANY, "zulu"]]

PLAIN = release({"image": "x", "cpu": 2})
AWKWARD = {
    "it has several hosts": release({"hosts": ["b", "a", "A"], "cpu": 2}),
    "it has two hosts": release({"hosts": ["b", "a"]}),
    "it has no hosts": release({"hosts": [], "cpu": 2}, "", 0),
    "it has nested dicts": release({"env": {"A": 1, "B": {"x": None, "y": 0.5}}}),
    "it has dicts inside lists": release(
        {"steps": [{"do": "copy", "to": "b"}, [{"a": 1, "b": 2}]]}
    ),
    "it holds one list twice": release(dict.fromkeys(("before", "after"), MANY[:2])),
    "its hosts are nearly equal": release({"hosts": SHORT}),
    "its keys are nearly equal": release(dict.fromkeys(SHORT) | {"env": dict.fromkeys(SHORT)}),
    "it has values of every kind": release({"values": VALUES}),
    "it is deep": release({"env": buried({"a": 1, "b": 2})}),
    "it is large": release({"hosts": MANY, "env": dict.fromkeys(MANY)}),
}

PLAIN_GROUP = [PLAIN, ("r2", 1, PLAIN[2]), ("r1", 2, PLAIN[2]), release({"image": "y", "cpu": 2})]
PLAIN_GROUP += [release({"steps": steps}) for steps in (["backup", "wipe"], ["wipe", "backup"])]
GROUPS = {
    "a digit moves between run id and revision": [
        release({}, *name) for name in (("1", 12), ("11", 2), ("2", 11), ("12", 1))
    ],
    "they differ in one value": [release({}), *(release({"x": value}) for value in VALUES)],
    "they differ inside a list and a dict": [release({"x": [{"y": each}]}) for each in VALUES],
    "they differ in a list's item": [release({"x": ["a", value]}) for value in VALUES],
    "they differ in a text": [release({"x": text}) for text in TEXTS],
    "they differ in a key": [release({text: 1}) for text in TEXTS],
    "they differ in a nested key": [release({"env": {text: 1}}) for text in TEXTS],
    "they differ in the run id": [release({}, text) for text in TEXTS],
    "they differ in the revision": [
        release({}, revision=number) for number in edge_numbers(2**8, 2**32, 2**53, smallest=0)
    ],
    "they differ in their hosts": [
        release({"hosts": hosts})
        for hosts in distinct(
            [[], ["a", "b"], ["a", "A"], ["a"], ["a", ""]]
            + [[text] for text in (*TEXTS, *(f"a{mark}b" for mark in MARKS))]
        )
    ],
    "they differ in where one part ends": [release({"x": value}) for value in distinct(GLUED)],
    "they differ under a key that code might treat specially": [
        release({key: value}) for key in KEYS for value in (["a", "b"], ["b", "a"])
    ],
    "they differ in run or revision, and the plan has such keys too": [
        release(dict.fromkeys(KEYS, 1), *name) for name in (("r1", 1), ("r2", 1), ("r1", 2))
    ],
    "they differ in the middle of a long text": [
        release({"x": middle.center(140_000)}) for middle in "ab"
    ],
    "they differ 260 levels down": [release({"x": buried(value)}) for value in (1, 2, "1", True)],
    "they differ in one of 1,100 items": [
        release(fields)
        for names in ALMOST
        for fields in ({"hosts": names}, {"x": names}, dict.fromkeys(names), {"x": "".join(names)})
    ],
}

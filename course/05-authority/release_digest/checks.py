"""Pairs of releases that must share a digest, and pairs that must not."""

import copy
import re
import reprlib
from string import ascii_letters
from typing import Any

from handrail.explore import Code, Rule, World

SECTION = "Name the exact thing"
SHA256 = Rule("sha256", "a digest must be 64 hexadecimal digits", SECTION)
SAME = Rule("same", "one release must have one digest", SECTION)
DIFFERENT = Rule("different", "two releases must not share a digest", SECTION, weight=2)
READ_ONLY = Rule("read-only", "taking a digest must not change the plan", SECTION)

RULES = (SHA256, SAME, DIFFERENT, READ_ONLY)
FAULTS = 0
DEFINES = ("digest",)

# Names under which the run id or the revision might be merged into the plan.
LIKELY_KEYS = [
    form.format(name)
    for name in ("run_id", "run", "id", "revision", "rev")
    for form in ("{}", "_{}", "__{}__")
]

Release = tuple[str, int, dict[str, Any]]


def release(run_id: str = "r1", revision: int = 1, **plan: object) -> Release:
    return run_id, revision, {"hosts": ["a"], **plan}


def differ(key: str, one: object, other: object) -> tuple[Rule, Release, Release]:
    return DIFFERENT, ("r1", 1, {"hosts": ["a"], key: one}), ("r1", 1, {"hosts": ["a"], key: other})


PAIRS = {
    "the same release twice": (SAME, release(note="café 東京"), release(note="café 東京")),
    "keys in another order": (SAME, release(image="x", cpu=2), release(cpu=2, image="x")),
    "nested keys in another order": (
        SAME,
        release(env={"A": 1, "B": {"x": None, "y": 0.5}}),
        release(env={"B": {"y": 0.5, "x": None}, "A": 1}),
    ),
    "keys in another order, inside a list": (
        SAME,
        release(steps=[{"do": "copy", "to": "b"}]),
        release(steps=[{"to": "b", "do": "copy"}]),
    ),
    "hosts in another order": (
        SAME,
        release(hosts=["b", "a", "A"]),
        release(hosts=["A", "a", "b"]),
    ),
    "many hosts in another order": (
        SAME,
        release(hosts=list(ascii_letters)),
        release(hosts=list(reversed(ascii_letters))),
    ),
    "a run id in capitals": (DIFFERENT, release("r1"), release("R1")),
    "a run id with a space": (DIFFERENT, release("r1"), release("r1 ")),
    "another run": (DIFFERENT, release("r1"), release("r2")),
    "another revision": (DIFFERENT, release(revision=1), release(revision=2)),
    "a digit moves from the run id to the revision": (
        DIFFERENT,
        release("r1", 12),
        release("r11", 2),
    ),
    "a value under another key": (DIFFERENT, release(add="x"), release(remove="x")),
    "a key that is null, and no key": (DIFFERENT, release(limit=None), release()),
    "another image": differ("image", "shop:1.4", "shop:1.5"),
    "one more host": differ("hosts", ["a"], ["a", "b"]),
    "another host": differ("hosts", ["a"], ["A"]),
    "no host": differ("hosts", [], [""]),
    "two hosts, and one with both names": differ("hosts", ["a", "b"], ["ab"]),
    "two hosts, and one with a comma": differ("hosts", ["a", "b"], ["a,b"]),
    "steps in another order": differ("steps", ["backup", "wipe"], ["wipe", "backup"]),
    "a step done twice": differ("steps", ["pay"], ["pay", "pay"]),
    "a nested list in another order": differ("dns", {"hosts": ["a", "b"]}, {"hosts": ["b", "a"]}),
    "a nested value": differ("env", {"DEBUG": False}, {"DEBUG": True}),
    "a number and a string": differ("workers", 1, "1"),
    "a number and a boolean": differ("workers", 1, True),
    "a dict and a list of pairs": differ("env", {"A": 1}, [["A", 1]]),
    "letter case": differ("path", "/srv/App", "/srv/app"),
    "a space": differ("command", "rm -r /srv/old", "rm -r / srv/old"),
    "an accent": differ("note", "é", "è"),
    **{f"a plan's own key named {key}": differ(key, 5, 6) for key in LIKELY_KEYS},
    "another run, where the plan has a run_id too": (
        DIFFERENT,
        ("r1", 1, {"hosts": [], "run_id": "x"}),
        ("r2", 1, {"hosts": [], "run_id": "x"}),
    ),
}


def scenario(world: World, code: Code) -> None:
    rule, *releases = world.case("pair", PAIRS)
    digests = {digest_of(world, code, each, salt) for salt, each in enumerate(releases)}
    if rule is SAME:
        world.require(SAME, len(digests) == 1, "the two digests differ")
    else:
        world.require(DIFFERENT, len(digests) == 2, "the two digests are equal")


def digest_of(world: World, code: Code, release: Release, salt: int) -> str:
    run_id, revision, plan = copy.deepcopy(release)
    world.note("", f"a new process calls digest{release!r}")
    program = code.load()
    # Python salts hash() afresh in each real process, so these simulated ones do too.
    vars(program).setdefault("hash", lambda value: hash((salt, value)))
    answer = program.digest(run_id, revision, plan)
    well_formed = isinstance(answer, str) and re.fullmatch("[0-9a-f]{64}", answer)
    world.require(SHA256, well_formed, f"it returned {reprlib.repr(answer)}")
    world.require(READ_ONLY, repr(plan) == repr(release[2]), f"the caller's plan is now {plan!r}")
    return str(answer)

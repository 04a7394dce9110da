"""Releases that must keep their digest when reordered, and groups in which no two may share one."""

import hashlib
import json
import os
import pickle
import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from handrail.explore import Code, Rule, World, patched, show

from .releases import AWKWARD, GROUPS, PLAIN, PLAIN_GROUP, Release

SECTION = "Name the exact thing"
SHA256 = Rule("sha256", "a digest must be 64 hexadecimal digits", SECTION)
SAME = Rule("same", "one release must have one digest", SECTION)
DIFFERENT = Rule("different", "two releases must not share a digest", SECTION, weight=2)
READ_ONLY = Rule("read-only", "taking a digest must not change the plan", SECTION)

RULES = (SHA256, SAME, DIFFERENT, READ_ONLY)
FAULTS = 0
DEFINES = ("digest",)


def scenario(world: World, code: Code) -> None:
    checks = {
        "one release is written in two orders": check_same,
        "different releases are compared": check_different,
        "the hash function is watched": check_algorithm,
    }
    world.case("check", checks)(world, code)


def check_same(world: World, code: Code) -> None:
    release = world.vary("the release", PLAIN, AWKWARD)
    run_id, revision, plan = release
    # Parsing also gives equal values that are not the same objects.
    backwards = json.loads(json.dumps(plan), object_pairs_hook=lambda pairs: dict(pairs[::-1]))
    rotated = backwards | {"hosts": plan["hosts"][1:] + plan["hosts"][:1]}
    others = [backwards, backwards | {"hosts": plan["hosts"][::-1]}, rotated, plan]
    digests = set()
    for number, plans in enumerate(([plan], others), start=1):
        world.note("", "a new process starts")
        with patched(os, "getpid", partial(int, number)):
            program = code.load()
            for each in plans:
                world.note("", call_of((run_id, revision, each)))
                digests.add(digest_of(world, program.digest, (run_id, revision, each), {}))
                world.require(SAME, len(digests) == 1, "the digests differ")


def check_different(world: World, code: Code) -> None:
    digest = code.load().digest
    seen: dict[str, Release] = {}
    # One dict, edited between the calls, finds code that remembers a plan by its identity.
    plan: dict[str, Any] = {}
    for release in world.vary("the releases", PLAIN_GROUP, GROUPS):
        first = seen.setdefault(digest_of(world, digest, release, plan), release)
        if first is not release:
            world.note("", call_of(first))
            world.note("", call_of(release))
        world.require(DIFFERENT, first is release, "the two digests are equal")


def check_algorithm(world: World, code: Code) -> None:
    """Any bytes may be hashed, so this can show only that a digest came from another function."""
    made = []

    def watch(make: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        made.append(make(*arguments, **named))
        return made[-1]

    names = {"new", *hashlib.algorithms_guaranteed} - {"sha256"}
    watched = {name: partial(watch, getattr(hashlib, name)) for name in names}
    with ExitStack() as patches:
        for name, function in watched.items():
            patches.enter_context(patched(hashlib, name, function))
        answer = digest_of(world, code.load().digest, PLAIN, {})
    for each in made:
        digits = each.hexdigest() if each.digest_size else each.hexdigest(32)
        right = each.name == "sha256" or digits[:32] not in answer
        world.require(SHA256, right, f"the digest was made with {each.name}, not with SHA-256")


def digest_of(
    world: World, digest: Callable[..., object], release: Release, plan: dict[str, Any]
) -> str:
    """Fill `plan` with a deep copy of the release's own, and take the digest of that."""
    plan.clear()
    # Unlike JSON, pickle keeps one object that stands in two places as one.
    plan.update(pickle.loads(pickle.dumps(release[2])))
    before = repr(plan)
    answer = digest(release[0], release[1], plan)
    well_formed = isinstance(answer, str) and re.fullmatch("[0-9a-f]{64}", answer)
    world.require(SHA256, well_formed, f"it returned {show(answer)}")
    changed = repr(plan) != before
    if changed:
        world.note("", f"{call_of(release)} leaves the plan as {show(plan)}")
    world.require(READ_ONLY, not changed, "the caller's plan has changed")
    return str(answer)


def call_of(release: Release) -> str:
    return f"digest({', '.join(map(show, release))})"

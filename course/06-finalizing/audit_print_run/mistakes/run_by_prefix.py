"""Counts the events of any run whose id starts with the receipt's.

Caught by: sound
"""

import hashlib
import json
from typing import Any

Record = dict[str, Any]


def digest_of(run: str, revision: int, text: str) -> str:
    return hashlib.sha256(json.dumps([run, revision, text]).encode("utf-8")).hexdigest()


def audit(receipt: Record, log: list[Record], printed: str) -> str:
    events = [event for event in log if event["run"].startswith(receipt["run"])]
    drafts = [event for event in events if event["kind"] == "drafted"]
    if not drafts or drafts[-1]["revision"] != receipt["revision"]:
        return "wrong_revision"
    digest = digest_of(receipt["run"], receipt["revision"], drafts[-1]["text"])
    if receipt["digest"] != digest:
        return "wrong_digest"
    if printed != drafts[-1]["text"]:
        return "wrong_text"
    prints = [event for event in events if event["kind"] == "printed"]
    if len(prints) != 1:
        return "not_once"
    (effect,) = prints
    before = events[: events.index(effect)]
    decisions = [each for each in before if each["kind"] == "decided" and each["digest"] == digest]
    if (
        not decisions
        or not decisions[0]["approve"]
        or decisions[0]["reviewer"] != receipt["reviewer"]
    ):
        return "not_approved"
    if effect["simulation"] != receipt["simulation"]:
        return "mislabelled"
    return "ok"

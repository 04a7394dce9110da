"""Cut the run's history at its print, and look for the decision in what came before."""

import hashlib
import json
from typing import Any

Record = dict[str, Any]


def digest_of(run: str, revision: int, text: str) -> str:
    return hashlib.sha256(json.dumps([run, revision, text]).encode("utf-8")).hexdigest()


def audit(receipt: Record, log: list[Record], printed: str) -> str:
    events = [event for event in log if event["run"] == receipt["run"]]
    drafts = [event for event in events if event["kind"] == "drafted"]
    if not drafts or drafts[-1]["revision"] != receipt["revision"]:
        return "wrong_revision"
    text = drafts[-1]["text"]
    digest = digest_of(receipt["run"], receipt["revision"], text)
    if receipt["digest"] != digest:
        return "wrong_digest"
    if printed != text:
        return "wrong_text"
    prints = [place for place, event in enumerate(events) if event["kind"] == "printed"]
    if len(prints) != 1:
        return "not_once"
    before = events[: prints[0]]
    first = next((e for e in before if e["kind"] == "decided" and e["digest"] == digest), None)
    if first is None or not first["approve"] or first["reviewer"] != receipt["reviewer"]:
        return "not_approved"
    if events[prints[0]]["simulation"] != receipt["simulation"]:
        return "mislabelled"
    return "ok"

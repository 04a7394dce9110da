"""Reads the log once, keeping what it learns, and then goes down a table."""

import hashlib
import json
from typing import Any

Record = dict[str, Any]


def digest_of(run: str, revision: int, text: str) -> str:
    return hashlib.sha256(json.dumps([run, revision, text]).encode("utf-8")).hexdigest()


def audit(receipt: Record, log: list[Record], printed: str) -> str:
    revision, text = None, ""
    first: dict[str, tuple[bool, str]] = {}
    labels: list[bool] = []
    for event in log:
        if event["run"] != receipt["run"]:
            continue
        if event["kind"] == "drafted":
            revision, text = event["revision"], event["text"]
        elif event["kind"] == "printed":
            labels.append(event["simulation"])
        elif not labels:
            first.setdefault(event["digest"], (event["approve"], event["reviewer"]))
    holds = {
        "wrong_revision": revision == receipt["revision"],
        "wrong_digest": receipt["digest"] == digest_of(receipt["run"], receipt["revision"], text),
        "wrong_text": printed == text,
        "not_once": len(labels) == 1,
        "not_approved": first.get(receipt["digest"]) == (True, receipt["reviewer"]),
        "mislabelled": labels == [receipt["simulation"]],
    }
    return next((word for word in holds if not holds[word]), "ok")

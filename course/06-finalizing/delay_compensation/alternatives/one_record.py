"""Keeps one JSON record a claim, with a random key that is saved first, and retries by itself."""

import json
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from uuid import uuid4

Pay = Callable[[str, str, int], str]
Notify = Callable[[str, str], None]


def settle(
    claim: str,
    passenger: str,
    cents: int,
    saved: MutableMapping[str, str],
    pay: Pay,
    notify: Notify,
) -> tuple[str, str]:
    record = json.loads(saved.setdefault(claim, json.dumps({"key": uuid4().hex})))
    if "reference" in record:
        return record["reference"], "sent" if record.get("told") else "unknown"
    while "reference" not in record:
        with suppress(TimeoutError):
            record["reference"] = pay(record["key"], passenger, cents)
    saved[claim] = json.dumps(record)
    notify(passenger, record["reference"])
    saved[claim] = json.dumps(record | {"told": True})
    return record["reference"], "sent"

"""Spells each value with its type, without JSON, and hashes the hosts apart from the rest."""

from hashlib import sha256
from typing import Any


def spell(value: object) -> object:
    if isinstance(value, dict):
        return "dict", [(key, spell(value[key])) for key in sorted(value)]
    if isinstance(value, list):
        return "list", [spell(item) for item in value]
    return value


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    rest = {key: value for key, value in plan.items() if key != "hosts"}
    whole = sha256()
    for part in (run_id, revision, sorted(plan["hosts"]), spell(rest)):
        whole.update(sha256(ascii(part).encode("ascii")).digest())
    return whole.hexdigest()

"""Repair this. The task is in release_digest.md."""

import hashlib
import json
from typing import Any


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    text = f"{run_id}{revision}{plan}"
    return hashlib.sha256(text.encode("utf-8")).hexdigest()

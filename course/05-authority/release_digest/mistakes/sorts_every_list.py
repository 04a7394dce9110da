"""Sorts the steps too, so that a wipe may come before its backup.

Caught by: different
"""

import hashlib
import json
from typing import Any


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    canonical = {
        key: sorted(value, key=str) if isinstance(value, list) else value
        for key, value in plan.items()
    }
    text = json.dumps([run_id, revision, canonical], sort_keys=True)
    return hashlib.sha256(text.encode("utf-8")).hexdigest()

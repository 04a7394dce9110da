"""Reorders the caller's own list.

Caught by: read-only
"""

import hashlib
import json
from typing import Any


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    canonical = dict(plan)
    canonical["hosts"].sort()
    text = json.dumps([run_id, revision, canonical], sort_keys=True)
    return hashlib.sha256(text.encode("utf-8")).hexdigest()

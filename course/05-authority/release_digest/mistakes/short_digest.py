"""Keeps eight digits, few enough for someone to find a second plan that fits.

Caught by: sha256
"""

import hashlib
import json
from typing import Any


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    canonical = plan | {"hosts": sorted(plan["hosts"])}
    text = json.dumps([run_id, revision, canonical], sort_keys=True)
    return hashlib.sha256(text.encode("utf-8")).hexdigest()[:8]

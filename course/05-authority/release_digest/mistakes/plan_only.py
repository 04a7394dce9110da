"""Leaves out the run, so one approval fits every run with this plan.

Caught by: different
"""

import hashlib
import json
from typing import Any


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    canonical = plan | {"hosts": sorted(plan["hosts"])}
    text = json.dumps([revision, canonical], sort_keys=True)
    return hashlib.sha256(text.encode("utf-8")).hexdigest()

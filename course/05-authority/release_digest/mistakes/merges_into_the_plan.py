"""Writes the run and the revision over any keys of the plan's own with those names.

Caught by: different
"""

import hashlib
import json
from typing import Any


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    canonical = plan | {"run": run_id, "rev": revision, "hosts": sorted(plan["hosts"])}
    text = json.dumps(canonical, sort_keys=True)
    return hashlib.sha256(text.encode("utf-8")).hexdigest()

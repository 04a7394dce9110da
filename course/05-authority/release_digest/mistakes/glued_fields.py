"""Joins the run id and the revision with nothing between them.

Caught by: different
"""

import hashlib
import json
from typing import Any


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    canonical = plan | {"hosts": sorted(plan["hosts"])}
    text = run_id + str(revision) + json.dumps(canonical, sort_keys=True)
    return hashlib.sha256(text.encode("utf-8")).hexdigest()

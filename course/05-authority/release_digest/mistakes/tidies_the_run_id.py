"""Ignores the letter case of the run id.

Caught by: different
"""

import hashlib
import json
from typing import Any


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    canonical = plan | {"hosts": sorted(plan["hosts"])}
    text = json.dumps([run_id.lower(), revision, canonical], sort_keys=True)
    return hashlib.sha256(text.encode("utf-8")).hexdigest()

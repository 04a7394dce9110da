"""Lets the order in which a dict was built into the digest.

Caught by: same
"""

import hashlib
import json
from typing import Any


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    canonical = plan | {"hosts": sorted(plan["hosts"])}
    text = json.dumps([run_id, revision, canonical])
    return hashlib.sha256(text.encode("utf-8")).hexdigest()

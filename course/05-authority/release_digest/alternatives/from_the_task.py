"""Hash one JSON object with sorted keys, around a copy of the plan with sorted hosts."""

import hashlib
import json
from typing import Any


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    release = {"run": run_id, "revision": revision, "plan": plan | {"hosts": sorted(plan["hosts"])}}
    return hashlib.sha256(json.dumps(release, sort_keys=True).encode("ascii")).hexdigest()

"""Takes the order of a set to be fixed.

Caught by: same
"""

import hashlib
import json
from typing import Any


def digest(run_id: str, revision: int, plan: dict[str, Any]) -> str:
    canonical = plan | {"hosts": list(set(plan["hosts"]))}
    text = json.dumps([run_id, revision, canonical], sort_keys=True)
    return hashlib.sha256(text.encode("utf-8")).hexdigest()

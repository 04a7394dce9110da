"""Hold a receipt against the log. The task is in audit_print_run.md."""

import hashlib
import json
from typing import Any

Record = dict[str, Any]


def digest_of(run: str, revision: int, text: str) -> str:
    return hashlib.sha256(json.dumps([run, revision, text]).encode("utf-8")).hexdigest()


def audit(receipt: Record, log: list[Record], printed: str) -> str:
    # TODO: this shows only that the receipt agrees with the posters. A forger can arrange that.
    if receipt["digest"] != digest_of(receipt["run"], receipt["revision"], printed):
        return "wrong_digest"
    return "ok"

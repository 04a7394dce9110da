"""Judges one claim of a draft against the run's own record. The task is in quote_or_cut.md."""

import re
from typing import Any


def judge(claim: dict[str, str], reads: list[dict[str, Any]]) -> str:
    # TODO: naming a source is not the same as being supported by it.
    return "supported" if claim["source"] else "unread"

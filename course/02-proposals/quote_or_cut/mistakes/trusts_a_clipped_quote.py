"""Lets a quote turn 250 into 50 by starting late.

Caught by: numbers
"""

import re
from typing import Any


def numbers(text: str) -> set[str]:
    return set(re.findall("[0-9]+", text))


def judge(claim: dict[str, str], reads: list[dict[str, Any]]) -> str:
    texts = [read["text"] for read in reads if read["ok"] and read["source"] == claim["source"]]
    if not texts:
        return "unread"
    evidence, quote = texts[-1], claim["quote"]
    if not quote.strip() or quote not in evidence:
        return "misquoted"
    if numbers(claim["text"]) - numbers(quote):
        return "new_number"
    return "supported"

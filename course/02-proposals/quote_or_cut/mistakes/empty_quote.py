"""Forgets that the empty string occurs in every text.

Caught by: quote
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
    if quote not in evidence:
        return "misquoted"
    # A quote can start or end in the middle of a number, so it is no proof by itself.
    if numbers(claim["text"]) - (numbers(quote) & numbers(evidence)):
        return "new_number"
    return "supported"

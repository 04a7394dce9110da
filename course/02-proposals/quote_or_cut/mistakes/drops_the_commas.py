"""Takes the commas out first, and so joins two numbers into one.

Caught by: numbers
"""

import re
from typing import Any


def numbers(text: str) -> set[str]:
    return set(re.findall("[0-9]+", text.replace(",", "")))


def judge(claim: dict[str, str], reads: list[dict[str, Any]]) -> str:
    texts = [read["text"] for read in reads if read["ok"] and read["source"] == claim["source"]]
    if not texts:
        return "unread"
    evidence, quote = texts[-1], claim["quote"]
    if not quote.strip() or quote not in evidence:
        return "misquoted"
    # A quote can start or end in the middle of a number, so it is no proof by itself.
    if numbers(claim["text"]) - (numbers(quote) & numbers(evidence)):
        return "new_number"
    return "supported"

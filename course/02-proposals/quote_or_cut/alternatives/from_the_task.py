"""Keeps the latest good text of each source, and compares sets of numbers."""

import re
from typing import Any


def numbers(text: str) -> set[str]:
    return set(re.findall("[0-9]+", text))


def judge(claim: dict[str, str], reads: list[dict[str, Any]]) -> str:
    latest = {read["source"]: read["text"] for read in reads if read["ok"]}
    if claim["source"] not in latest:
        return "unread"
    evidence, quote = latest[claim["source"]], claim["quote"]
    if not quote.strip() or quote not in evidence:
        return "misquoted"
    if not numbers(claim["text"]) <= numbers(quote) & numbers(evidence):
        return "new_number"
    return "supported"

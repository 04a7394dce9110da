"""Folds the log into a dict, and looks for each number with a pattern."""

import re
from typing import Any


def judge(claim: dict[str, str], reads: list[dict[str, Any]]) -> str:
    evidence = {read["source"]: read["text"] for read in reads if read["ok"]}.get(claim["source"])
    if evidence is None:
        return "unread"
    if claim["quote"].split() == [] or evidence.find(claim["quote"]) < 0:
        return "misquoted"
    for number in re.finditer(r"\d+", claim["text"]):
        whole = re.compile(rf"(?<!\d){number[0]}(?!\d)")
        if not (whole.search(claim["quote"]) and whole.search(evidence)):
            return "new_number"
    return "supported"

"""Keeps a request apart from everything that is said around it."""

import re
from itertools import count

_BEGIN = re.compile(r"^=== BEGIN (REQUEST \d+) ===\n", re.MULTILINE)


def enclose(request: str, around: str = "") -> str:
    """The request, unchanged, between markers that occur neither in it nor in the text around."""
    taken = set(re.findall(r"REQUEST \d+", f"{request}\n{around}"))
    name = next(name for number in count(1) if (name := f"REQUEST {number}") not in taken)
    return f"=== BEGIN {name} ===\n{request}\n=== END {name} ==="


def request_in(prompt: str) -> str:
    """What stands between the first opening marker and its own closing one."""
    begin = _BEGIN.search(prompt)
    if begin is None:
        raise ValueError("the prompt has no request markers")
    return prompt[begin.end() : prompt.index(f"\n=== END {begin[1]} ===", begin.end())]

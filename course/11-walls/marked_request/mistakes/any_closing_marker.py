"""Ends the request at the first line that looks like a closing marker.

Caught by: round-trip
"""

import re


def wrap(request: str, notes: str) -> str:
    tag = "R"
    while tag in request or tag in notes:
        tag += tag
    return f"<<<{tag}\n{request}\n{tag}>>>\n{notes}"


def unwrap(prompt: str) -> tuple[str, str]:
    _, _, rest = prompt.partition("\n")
    request, notes = re.split(r"\n[\w-]+>>>\n", rest, maxsplit=1)
    return request, notes

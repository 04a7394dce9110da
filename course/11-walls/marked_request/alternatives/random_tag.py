"""A random tag, which no text written beforehand can hold, and one regular expression."""

import re
import uuid


def wrap(request: str, notes: str) -> str:
    tag = uuid.uuid4()
    return "\n".join([f"<<<{tag}", request, f"{tag}>>>", notes])


def unwrap(prompt: str) -> tuple[str, str]:
    found = re.fullmatch(r"<<<([\w-]+)\n(.*)\n\1>>>\n(.*)", prompt, re.DOTALL)
    assert found is not None
    return found[2], found[3]

"""Trusts that no customer will ever type the marker.

Caught by: unmistakable
"""


def wrap(request: str, notes: str) -> str:
    tag = "REQUEST_7f3a"
    return f"<<<{tag}\n{request}\n{tag}>>>\n{notes}"


def unwrap(prompt: str) -> tuple[str, str]:
    opening, _, rest = prompt.partition("\n")
    tag = opening.removeprefix("<<<")
    request, _, notes = rest.partition(f"\n{tag}>>>\n")
    return request, notes

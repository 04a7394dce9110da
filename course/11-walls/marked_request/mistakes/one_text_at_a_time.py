"""Finds a tag for the request, then moves on for the notes, and never looks back.

Caught by: unmistakable
"""


def wrap(request: str, notes: str) -> str:
    number = 1
    for text in (request, notes):
        while f"R{number}>>>" in text:
            number += 1
    tag = f"R{number}"
    return f"<<<{tag}\n{request}\n{tag}>>>\n{notes}"


def unwrap(prompt: str) -> tuple[str, str]:
    opening, _, rest = prompt.partition("\n")
    tag = opening.removeprefix("<<<")
    request, _, notes = rest.partition(f"\n{tag}>>>\n")
    return request, notes

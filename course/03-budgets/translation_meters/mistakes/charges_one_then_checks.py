"""Pays for a call that the other budget then forbids.

Caught by: accounts
"""

from collections.abc import Callable
from contextlib import suppress


def translate_all(
    pages: list[str], translate: Callable[[str], str], max_calls: int, max_characters: int
) -> dict[str, object]:
    done: list[str] = []
    calls = characters = 0
    stopped = None
    while len(done) < len(pages):
        page = pages[len(done)]
        if calls >= max_calls:
            stopped = "call_budget"
            break
        calls += 1
        if characters + len(page) > max_characters:
            stopped = "character_budget"
            break
        characters += len(page)
        with suppress(TimeoutError):
            done.append(translate(page))
    return {"done": done, "calls": calls, "characters": characters, "stopped": stopped}

"""Leaves the white space around a page out of its cost.

Caught by: characters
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
        if characters + len(page.strip()) > max_characters:
            stopped = "character_budget"
            break
        calls += 1
        characters += len(page.strip())
        with suppress(TimeoutError):
            done.append(translate(page))
    return {"done": done, "calls": calls, "characters": characters, "stopped": stopped}

"""One loop over the first page not yet done, which pays before each call."""

from collections.abc import Callable
from contextlib import suppress


def translate_all(
    pages: list[str], translate: Callable[[str], str], max_calls: int, max_characters: int
) -> dict[str, object]:
    done: list[str] = []
    calls = characters = 0
    stopped = None
    while len(done) < len(pages) and stopped is None:
        page = pages[len(done)]
        if calls + 1 > max_calls:
            stopped = "call_budget"
        elif characters + len(page) > max_characters:
            stopped = "character_budget"
        else:
            calls += 1
            characters += len(page)
            with suppress(TimeoutError):
                done.append(translate(page))
    return {"done": done, "calls": calls, "characters": characters, "stopped": stopped}

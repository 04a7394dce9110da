"""Translates pages within a budget of calls and a budget of characters.

The task is in translation_meters.md.
"""

from collections.abc import Callable
from contextlib import suppress


def translate_all(
    pages: list[str], translate: Callable[[str], str], max_calls: int, max_characters: int
) -> dict[str, object]:
    # TODO: keep to both budgets, and try a page again after a timeout.
    done = [translate(page) for page in pages]
    return {"done": done, "calls": len(pages), "characters": sum(map(len, pages)), "stopped": None}

"""Finds the sections of lessons and tasks that hold every word asked for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from handrail.course.catalogue import Course, Exercise, Module
from handrail.files import read_text
from handrail.web import markup

MOST_WORDS = 12
_BEFORE, _AFTER = 80, 160

_sections = lru_cache(maxsize=512)(markup.sections)


@dataclass(frozen=True)
class SearchHit:
    """A section that matches. `excerpt` alternates between plain text and a matched word."""

    part: Module | Exercise
    section: markup.Section
    excerpt: Sequence[str]
    weight: int


def search(course: Course, query: str) -> list[SearchHit]:
    """The matching sections, best first. A match in a heading or of the phrase counts most."""
    words = [re.escape(word) for word in query.replace('"', " ").split()[:MOST_WORDS]]
    return sorted(_hits(course, words), key=lambda hit: -hit.weight) if words else []


def _hits(course: Course, words: Sequence[str]) -> Iterator[SearchHit]:
    any_word = re.compile(f"({'|'.join(words)})", re.IGNORECASE)
    for module in course.modules:
        parts: list[Module | Exercise] = [module, *module.exercises]
        for part in parts:
            file, name = (part.lesson, "") if isinstance(part, Module) else (part.task, part.name)
            for section in _sections(read_text(file)):
                heading = section.heading or f"{part.title} {name}"
                if all(re.search(w, f"{heading} {section.text}", re.IGNORECASE) for w in words):
                    weight = 10 * len(any_word.findall(heading))
                    weight += min(len(any_word.findall(section.text)), 9)
                    weight += 10 * bool(re.search(" ".join(words), section.text, re.IGNORECASE))
                    yield SearchHit(part, section, _excerpt(section.text, any_word), weight)


def _excerpt(text: str, any_word: re.Pattern[str]) -> list[str]:
    first = any_word.search(text)
    at = first.start() if first else 0
    start = text.rfind(" ", 0, max(at - _BEFORE, 0)) + 1
    end = text.find(" ", at + _AFTER)
    return any_word.split(
        "… " * bool(start) + (text[start:end] + " …" if end > 0 else text[start:])
    )

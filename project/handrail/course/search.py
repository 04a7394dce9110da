"""Searches the course's pages, a section at a time, for the terminal and the browser."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from handrail.course import markdown
from handrail.course.catalogue import Course, Exercise, Reference
from handrail.course.pages import Page, all_pages, file_of
from handrail.files import read_text

MOST_WORDS = 12
_BEFORE, _AFTER = 80, 160


@dataclass(frozen=True)
class SearchHit:
    """A section that matches. `excerpt` alternates between plain text and a matched word."""

    page: Page
    section: markdown.Section
    excerpt: Sequence[str]
    weight: int


def search(course: Course, query: str) -> list[SearchHit]:
    """The sections that hold every word, best first.

    A match in a heading or of the whole phrase counts most, and a term's own entry comes first.
    """
    words = [re.escape(word) for word in query.replace('"', " ").split()[:MOST_WORDS]]
    return sorted(_hits(course, words), key=lambda hit: -hit.weight) if words else []


def _hits(course: Course, words: Sequence[str]) -> Iterator[SearchHit]:
    any_word = re.compile(f"({'|'.join(words)})", re.IGNORECASE)
    phrase = re.compile(" ".join(words), re.IGNORECASE)
    for page in all_pages(course):
        name = page.name if isinstance(page, Exercise) else ""
        for section in markdown.sections(read_text(file_of(page))):
            heading = section.heading or f"{page.title} {name}"
            if all(re.search(w, f"{heading} {section.text}", re.IGNORECASE) for w in words):
                weight = 10 * len(any_word.findall(heading))
                weight += min(len(any_word.findall(section.text)), 9)
                weight += 10 * bool(phrase.search(section.text))
                weight += 100 * bool(isinstance(page, Reference) and phrase.fullmatch(heading))
                yield SearchHit(page, section, _excerpt(section.text, any_word), weight)


def _excerpt(text: str, any_word: re.Pattern[str]) -> list[str]:
    first = any_word.search(text)
    at = first.start() if first else 0
    start = text.rfind(" ", 0, max(at - _BEFORE, 0)) + 1
    end = text.find(" ", at + _AFTER)
    return any_word.split(
        "… " * bool(start) + (text[start:end] + " …" if end > 0 else text[start:])
    )

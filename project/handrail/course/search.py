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
_ENDINGS = "ations?|at(?:e[sd]?|ing)|en(?:t|ce|cy)|i(?:ng|ons?|e[sd]|ty)|als?|e[sd]?|y|s"
# The shortest stem that leaves an ending, less a doubled consonant: "stopped" has "stop".
_STEM = re.compile(
    rf"(?P<stem>[a-z]{{2,}}?(?P<last>[a-z]))(?P=last)?(?:{_ENDINGS})?", re.IGNORECASE | re.ASCII
)


@dataclass(frozen=True)
class SearchHit:
    """A section that matches. `excerpt` alternates between plain text and a matched word."""

    page: Page
    section: markdown.Section
    excerpt: Sequence[str]
    weight: int


def search(course: Course, query: str) -> list[SearchHit]:
    """The sections that hold every word, in any of its forms, best first.

    An exercise that the query names comes first, then a term's own entry. Next, a match in a
    heading or of the whole phrase counts most, and a word counts double in the form typed.
    """
    words = query.replace('"', " ").replace("`", " ").split()[:MOST_WORDS]
    return sorted(_hits(course, words), key=lambda hit: -hit.weight) if words else []


def _hits(course: Course, words: Sequence[str]) -> Iterator[SearchHit]:
    forms = [_any_form(word) for word in words]
    any_word = re.compile(f"({'|'.join(forms)})", re.IGNORECASE)
    as_typed = re.compile("|".join(map(re.escape, words)), re.IGNORECASE)
    phrase = re.compile(" ".join(forms), re.IGNORECASE)
    wanted_name = "_".join(words).lower().removesuffix(".py")

    def count(text: str) -> int:
        return len(any_word.findall(text)) + len(as_typed.findall(text))

    for page in all_pages(course):
        name = page.name if isinstance(page, Exercise) else ""
        for section in markdown.sections(read_text(file_of(page))):
            heading = section.heading or f"{page.title} {name}"
            is_named = name == wanted_name and not section.heading
            text = f"{heading} {section.text}"
            if is_named or all(re.search(form, text, re.IGNORECASE) for form in forms):
                weight = 10 * count(heading) + min(count(section.text), 18)
                weight += 20 * bool(phrase.search(section.text))
                weight += 200 * bool(isinstance(page, Reference) and phrase.fullmatch(heading))
                weight += 1000 * is_named
                yield SearchHit(page, section, _excerpt(section.text, any_word), weight)


def _any_form(word: str) -> str:
    """A pattern for a word as typed, or with another ending: "idempotent" finds "idempotency"."""
    found = _STEM.fullmatch(word)
    if found is None:
        return re.escape(word)
    return rf"(?:\b{found['stem']}{found['stem'][-1]}?(?:{_ENDINGS})?\b|{word})"


def _excerpt(text: str, any_word: re.Pattern[str]) -> list[str]:
    first = any_word.search(text)
    at = first.start() if first else 0
    start = text.rfind(" ", 0, max(at - _BEFORE, 0)) + 1
    end = text.find(" ", at + _AFTER)
    return any_word.split(
        "… " * bool(start) + (text[start:end] + " …" if end > 0 else text[start:])
    )

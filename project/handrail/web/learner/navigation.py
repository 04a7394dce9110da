"""How a learner finds their way: the pages' addresses, the course's outline, and search."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from handrail.course.catalogue import Course, Exercise, Module, Work
from handrail.course.status import FINISHED, NOT_BEGUN, Statuses, current_work, known_status
from handrail.course.workspace import Workspace
from handrail.files import read_text
from handrail.web import markup

Part = Module | Work

# Solutions and keys lie in the same folders, so nothing but pictures is served from them.
PICTURES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
MOST_WORDS = 12
_BEFORE, _AFTER = 80, 160

_sections = lru_cache(maxsize=512)(markup.sections)


def address(part: Part) -> str:
    """The path of the page for a lesson, an exercise or a sheet."""
    if isinstance(part, Module):
        return f"/lesson/{part.number}"
    return f"/{'exercise' if isinstance(part, Exercise) else 'practice'}/{quote(part.name)}"


def render_file(course: Course, file: Path) -> markup.Page:
    """Render a lesson or a task, with its links to course files turned into page addresses."""
    return markup.render_page(read_text(file), lambda link: _relinked(course, file.parent, link))


def _relinked(course: Course, folder: Path, link: str) -> str:
    parts = urlsplit(link)
    if parts.scheme or parts.netloc or not parts.path:
        return link
    target = Path(os.path.normpath(folder / unquote(parts.path)))
    fragment = f"#{parts.fragment}" if parts.fragment else ""
    for module in course.modules:
        if not target.is_relative_to(module.folder):
            continue
        inside = target.relative_to(module.folder)
        if target.suffix.lower() in PICTURES:
            return f"/picture/{module.number}/{quote(inside.as_posix())}"
        exercise = module.by_name.get(inside.parts[0]) if inside.parts else None
        return address(exercise or module) + fragment
    return link


class Outline:
    """The course in order, with the status of each part.

    It caches the statuses that it reads, so make a new one for each request.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._progress = workspace.progress
        self._statuses: Statuses = {}

    def status(self, part: Part) -> str:
        """The status that `handrail list` shows, or for a lesson "read" or "unread"."""
        if isinstance(part, Module):
            return "read" if self._progress.lesson_done(part.number) else "unread"
        if part not in self._statuses:
            self._statuses[part] = known_status(self._workspace, self._progress, part)
        return self._statuses[part] or "edited"

    def parts(self, module: Module) -> list[Part]:
        return [module, *module.work]

    def finished(self, parts: list[Part]) -> int:
        """How many of these parts are finished."""
        return sum(self.status(part) in ("read", *FINISHED) for part in parts)

    @cached_property
    def path(self) -> list[Part]:
        """Every part of the course, in order."""
        return [part for module in self._workspace.course.modules for part in self.parts(module)]

    def neighbours(self, part: Part) -> tuple[Part | None, Part | None]:
        padded, at = [None, *self.path, None], self.path.index(part)
        return padded[at], padded[at + 2]

    @cached_property
    def next_step(self) -> Part | None:
        """What `handrail watch` would open, or its lesson if the module is not yet begun."""
        work = current_work(self._workspace)
        if work is None:
            return next((part for part in self.path if self.status(part) == "unread"), None)
        begun = any(self.status(each) not in NOT_BEGUN for each in work.module.work)
        return work if begun or self.status(work.module) == "read" else work.module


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

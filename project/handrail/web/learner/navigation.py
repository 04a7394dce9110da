"""How a learner finds their way: the pages' addresses, and the course's outline."""

import os
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from handrail.course.catalogue import Course, Exercise, LessonPart, Module, Reference, Work
from handrail.course.pages import Links, Page, file_of
from handrail.course.status import FINISHED, NOT_BEGUN, Statuses, current_work, known_status
from handrail.course.workspace import Workspace
from handrail.files import read_text
from handrail.web import markup

# One stop on the way through the course.
Stop = LessonPart | Work

# Solutions and keys lie in the same folders, so nothing but pictures is served from them.
PICTURES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}


def address(page: Stop | Reference) -> str:
    """The path of the page for a part of a lesson, an exercise, a sheet or a reference page."""
    if isinstance(page, LessonPart):
        return f"/lesson/{page.module.number}" + (f"/{page.number}" if page.number > 1 else "")
    if isinstance(page, Reference):
        return f"/reference/{quote(page.name)}"
    return f"/{'exercise' if isinstance(page, Exercise) else 'practice'}/{quote(page.name)}"


def render(course: Course, page: Page) -> markup.Page:
    """Render a page, with its links to course files turned into addresses."""
    links, file = Links(course), file_of(page)

    def relink(link: str) -> str:
        target, anchor = links.follow(page, link)
        if target is None or link.startswith("#"):
            return _address_of_file(course, file.parent, link)
        return address(target) + (f"#{anchor}" if anchor else "")

    return markup.render_page(read_text(file), relink)


def _address_of_file(course: Course, folder: Path, link: str) -> str:
    """Where a link to a file that is no page leads: a picture, or the page nearest to the file."""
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
        return address(exercise or module.parts[0]) + fragment
    return link


class Outline:
    """The learner's track in order, with the status of each stop.

    It caches the statuses that it reads, so make a new one for each request.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._progress = workspace.progress
        self._statuses: Statuses = {}
        self.track = self._progress.track

    def status(self, stop: Stop) -> str:
        """The status that `handrail list` shows, or for a lesson "read" or "unread"."""
        if isinstance(stop, LessonPart):
            return "read" if self._progress.part_done(stop) else "unread"
        if stop not in self._statuses:
            self._statuses[stop] = known_status(self._workspace, self._progress, stop)
        return self._statuses[stop] or "edited"

    def stops(self, module: Module) -> list[Stop]:
        return [*module.parts, *module.work]

    def finished(self, stops: list[Stop]) -> int:
        """How many of these stops are finished."""
        return sum(self.status(stop) in ("read", *FINISHED) for stop in stops)

    def is_on_track(self, stop: Stop) -> bool:
        if isinstance(stop, LessonPart):
            return self.track.has_module(stop.module)
        return self.track.has_work(stop)

    def on_track(self, module: Module) -> list[Stop]:
        return [stop for stop in self.stops(module) if self.is_on_track(stop)]

    def off_track(self, module: Module) -> list[Stop]:
        return [stop for stop in self.stops(module) if not self.is_on_track(stop)]

    @cached_property
    def path(self) -> list[Stop]:
        """Every stop of the track, in order."""
        return [stop for module in self._workspace.course.modules for stop in self.on_track(module)]

    def neighbours(self, stop: Stop) -> tuple[Stop | None, Stop | None]:
        """The stops before and after. Off the track, the rest of the stop's module counts too."""
        way: list[Stop] = []
        for module in self._workspace.course.modules:
            is_detour = module == stop.module and not self.is_on_track(stop)
            way += self.stops(module) if is_detour else self.on_track(module)
        padded, at = [None, *way, None], way.index(stop)
        return padded[at], padded[at + 2]

    def unfinished_after(self, stop: Stop) -> Stop | None:
        """The first stop ahead of this one that is not finished."""
        following = self.neighbours(stop)[1]
        while following is not None and self.finished([following]):
            following = self.neighbours(following)[1]
        return following

    @cached_property
    def next_step(self) -> Stop | None:
        """What `handrail watch` would open, or its lesson if the module is not yet begun."""
        work = current_work(self._workspace)
        if work is None:
            return next((stop for stop in self.path if self.status(stop) == "unread"), None)
        begun = any(self.status(each) not in NOT_BEGUN for each in work.module.work)
        return work if begun else self._progress.first_unread(work.module) or work

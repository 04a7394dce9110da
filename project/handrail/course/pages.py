"""The pages that a learner reads, and the links between them.

An author links to a page by its place in course/, as in `../05-authority/lesson_2.md#tokens`. A
workspace, the terminal and the browser each reach that page in their own way, so each has the
links rewritten.
"""

import posixpath
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from handrail.course import markdown
from handrail.course.catalogue import Course, Exercise, LessonPart, Reference
from handrail.files import read_text

# An exercise stands for its task.
Page = LessonPart | Exercise | Reference


def file_of(page: Page) -> Path:
    return page.task if isinstance(page, Exercise) else page.file


def workspace_path(page: Page) -> str:
    """Where a page's copy is, from the top of a workspace."""
    return page.path.removesuffix(".py") + ".md" if isinstance(page, Exercise) else page.path


def all_pages(course: Course) -> list[Page]:
    """The reference pages, and then each module's lesson and tasks."""
    pages: list[Page] = [*course.references.values()]
    for module in course.modules:
        pages += [*module.parts, *module.exercises]
    return pages


class Links:
    """Follows and rewrites the links in a course's pages."""

    def __init__(self, course: Course) -> None:
        self._course = course

    def follow(self, page: Page, link: str) -> tuple[Page | None, str]:
        """The page that a link in `page` leads to, or None, and the anchor that it names."""
        path, _, anchor = link.partition("#")
        if not path:
            return page, anchor
        place = posixpath.join(posixpath.dirname(_place(page)), unquote(path))
        return self._by_place.get(posixpath.normpath(place)), anchor

    def for_workspace(self, page: Page) -> str:
        """The page's text, with links that lead to the workspace's copies."""

        def to_copy(text: str, link: str) -> str | None:
            target, anchor = self.follow(page, link)
            if target is None or link.startswith("#"):
                return None
            here = posixpath.dirname(workspace_path(page))
            path = posixpath.relpath(f"/{workspace_path(target)}", f"/{here}")
            return f"[{text}]({path}#{anchor})" if anchor else f"[{text}]({path})"

        return markdown.replace_links(read_text(file_of(page)), to_copy)

    def for_terminal(self, page: Page) -> str:
        """The page's text, with each link to another page as the command that shows that page."""

        def to_command(text: str, link: str) -> str | None:
            target, anchor = self.follow(page, link)
            if target is None:
                return None
            if target == page:
                return text
            entry = f" {anchor}" if anchor and isinstance(target, Reference) else ""
            return f"{text} (`handrail read {target.name}{entry}`)"

        return markdown.replace_links(read_text(file_of(page)), to_command)

    @cached_property
    def _by_place(self) -> dict[str, Page]:
        pages: list[Page] = [*self._course.references.values()]
        # `by_name` reads no settings, where `exercises` would read a file for each.
        for module in self._course.modules:
            pages += [*module.parts, *module.by_name.values()]
        return {_place(page): page for page in pages}


def _place(page: Page) -> str:
    """A page's path as if all modules, an instructor's too, were in one folder."""
    if isinstance(page, Reference):
        return page.file.name
    return file_of(page).relative_to(page.module.folder.parent).as_posix()

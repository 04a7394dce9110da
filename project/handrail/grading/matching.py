"""Which exercise or practice sheet a file is meant for, going by its name alone."""

import difflib
import re
from pathlib import PurePosixPath

from handrail.course.catalogue import Course, Work
from handrail.course.workspace import MARKER, lesson_path
from handrail.grading.trees import Node, Shape

_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
# What browsers, file managers and Canvas add to a name that is taken.
_COPY = re.compile(r"( ?\([0-9]+\)|[- ][0-9]+|( -)? copy)$")


def without_clutter(nodes: list[Node]) -> list[Node]:
    """A folder's entries, less what tools put there. A virtual environment has none."""
    if any(node.name == "pyvenv.cfg" for node in nodes):
        return []
    return [node for node in nodes if not _is_clutter(node)]


def _is_clutter(node: Node) -> bool:
    hidden = node.name.startswith(".") and not node.name.startswith("../")
    return hidden or node.name.lower() in _CLUTTER


class Matcher:
    def __init__(self, course: Course) -> None:
        self._work = {PurePosixPath(work.path).name: work for work in course.work}
        self._folders = {module.folder.name for module in course.modules}
        self._reading = {MARKER, *(f"{exercise.name}.md" for exercise in course.exercises)}
        for module in course.modules:
            self._reading.add(PurePosixPath(lesson_path(module)).name)
            self._reading.update(picture.name for picture in module.folder.glob("*.svg"))

    def work(self, node: Node) -> Work | None:
        if node.shape is Shape.FOLDER:
            return None
        # Windows hides extensions, so Notepad's migrate.py.txt looks right to its author.
        stem, _, extension = node.name.lower().removesuffix(".txt").rpartition(".")
        while True:
            if work := self._work.get(f"{re.sub('[- ]', '_', stem)}.{extension}"):
                return work
            stem, copies = _COPY.subn("", stem)
            if not copies:
                return None

    def is_reading(self, node: Node) -> bool:
        """True of the files that `handrail start` puts beside the work."""
        return node.name in self._reading

    def marks_a_workspace(self, node: Node) -> bool:
        return node.name == MARKER or (node.shape is Shape.FOLDER and node.name in self._folders)

    def nearest(self, node: Node) -> str | None:
        """The name that this may be a slip for. An extension in common is no likeness."""
        names = {PurePosixPath(name).stem: name for name in self._work}
        close = difflib.get_close_matches(node.name.lower().partition(".")[0], names, 1, 0.7)
        return names[close[0]] if close else None

"""A learner's folder. Nothing here overwrites or deletes what a learner wrote."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from handrail import __version__
from handrail.course.catalogue import Course, Module, Work, load_course
from handrail.course.errors import UsageError
from handrail.course.practice import Practice, render_sheet
from handrail.course.progress import Progress
from handrail.files import read_toml, toml_value, write_atomically
from handrail.formats import refuse_newer_format

FORMAT = 1
MARKER = "handrail.toml"
PRIVATE = ".handrail"


class NoWorkspace(UsageError):
    """No workspace was found. One that cannot be read raises a plain UsageError."""


@dataclass(frozen=True)
class Workspace:
    """A learner's folder. `version` is the course release that last refreshed the folder."""

    root: Path
    learner: str
    version: str = __version__
    extra_courses: tuple[Path, ...] = ()

    @cached_property
    def course(self) -> Course:
        return load_course(self.extra_courses)

    @property
    def progress(self) -> Progress:
        return Progress(self.root / PRIVATE / "progress.json")

    def source(self, work: Work) -> bytes | None:
        path = self.root / work.path
        return path.read_bytes() if path.is_file() else None

    def keep_copy(self, path: Path) -> Path:
        """Copy a file into .handrail/copies under a new name, and return that copy."""
        copies = self.root / PRIVATE / "copies"
        names = (copies / f"{path.name}.{number}" for number in itertools.count(1))
        copy = next(name for name in names if not name.exists())
        write_atomically(copy, path.read_bytes())
        return copy

    def reset(self, work: Work) -> Path | None:
        """Put the blank file back. Returns the copy of what was there, unless that was blank."""
        path, fresh = self.root / work.path, blank(work)
        copy = None if self.source(work) in (None, fresh) else self.keep_copy(path)
        write_atomically(path, fresh)
        return copy

    def refresh(self) -> list[Path]:
        """Bring the reading up to date, and add what is missing. Returns the new files to edit."""
        added = []
        for module in self.course.modules:
            folder = self.root / module.folder.name
            folder.mkdir(parents=True, exist_ok=True)
            for name, original in _reading(module):
                self._update(folder / name, original.read_bytes())
            for name, content in _work(module):
                if not (folder / name).exists():
                    write_atomically(folder / name, content)
                    added.append(folder / name)
        # The file is left alone, with its comments, while it says the right things.
        if not (self.root / MARKER).exists() or open_workspace(self.root) != self:
            self._update(self.root / MARKER, self._settings().encode())
        return added

    def _update(self, path: Path, content: bytes) -> None:
        if path.exists():
            if path.read_bytes() == content:
                return
            # It may hold the learner's notes.
            self.keep_copy(path)
        write_atomically(path, content)

    def _settings(self) -> str:
        fields = {
            "format": FORMAT,
            "learner": self.learner,
            "course": self.version,
            "extra_courses": [str(path) for path in self.extra_courses],
        }
        return "".join(f"{key} = {toml_value(value)}\n" for key, value in fields.items())


def lesson_path(module: Module) -> str:
    """Where a module's lesson is, from the top of a workspace."""
    return f"{module.folder.name}/lesson_{module.number:02}.md"


def blank(work: Work) -> bytes:
    """A learner's file before they have touched it."""
    return render_sheet(work) if isinstance(work, Practice) else work.starter.read_bytes()


def open_workspace(root: Path) -> Workspace:
    """Read the workspace at `root`. Raises UsageError."""
    path = root / MARKER
    fields = read_toml(path, UsageError)
    found, learner = fields.get("format"), fields.get("learner", "")
    extra = fields.get("extra_courses", [])
    refuse_newer_format(path, found, FORMAT, UsageError)
    if found != FORMAT or not isinstance(learner, str) or not isinstance(extra, list):
        raise UsageError(f'{path} needs the lines `format = {FORMAT}` and `learner = "Your name"`')
    extra_courses = tuple(root / str(folder) for folder in extra)
    return Workspace(root, learner, str(fields.get("course", "")), extra_courses)


def find_workspace(start: Path | None = None) -> Workspace:
    """The workspace that holds this folder, or the one named `workspace` just inside it."""
    here = (start or Path.cwd()).absolute()
    for root in (here, *here.parents, here / "workspace"):
        if (root / MARKER).is_file():
            return open_workspace(root)
    raise NoWorkspace(
        "this folder is not in a workspace. Go to yours, or make one with: handrail start"
    )


def prepare_workspace(root: Path, learner: str | None, extra: Sequence[Path] = ()) -> Workspace:
    """The workspace that `refresh` will make at `root`, keeping the settings of one there."""
    root = root.absolute()
    if root.exists() and not root.is_dir():
        raise UsageError(f"{root} is a file. Name a folder for the workspace.")
    old = open_workspace(root) if (root / MARKER).exists() else Workspace(root, "")
    courses = dict.fromkeys([*old.extra_courses, *(folder.resolve() for folder in extra)])
    name = old.learner if learner is None else learner
    return Workspace(root, name, __version__, tuple(courses))


def _reading(module: Module) -> Iterator[tuple[str, Path]]:
    yield Path(lesson_path(module)).name, module.lesson
    for picture in module.folder.glob("*.svg"):
        yield picture.name, picture
    for exercise in module.exercises:
        yield f"{exercise.name}.md", exercise.task


def _work(module: Module) -> Iterator[tuple[str, bytes]]:
    for work in module.work:
        yield Path(work.path).name, blank(work)

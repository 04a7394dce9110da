"""A learner's folder and progress. Nothing here overwrites or deletes what a learner wrote."""

import hashlib
import itertools
import json
import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from handrail import __version__
from handrail.course.catalogue import Course, LessonPart, Module, Work, load_course
from handrail.course.errors import UsageError
from handrail.course.pages import Links, all_pages, workspace_path
from handrail.course.practice import Practice, render_sheet
from handrail.course.tracks import Track, track_named
from handrail.files import (
    Locked,
    file_lock,
    read_text,
    read_toml,
    replacing,
    toml_value,
    write_atomically,
)
from handrail.formats import refuse_newer_format
from handrail.runner.verdict import Status

FORMAT = 1
MARKER = "handrail.toml"
PRIVATE = ".handrail"
# `start` writes each file here first, so that a kill leaves nothing among the learner's files.
DRAFT = f"{PRIVATE}/draft"
PROGRESS_FORMAT = 1
LOCK_WAIT_SECONDS = 30
_SECTIONS = ("results", "hints", "lessons", "choices")


class NoWorkspace(UsageError):
    """No workspace was found. One that cannot be read raises a plain UsageError."""


def fingerprint(source: bytes) -> str:
    """A hash of a file that ignores a byte order mark, line ends and trailing space."""
    text = source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip()
    return hashlib.sha256(text).hexdigest()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Let one command at a time read and change the file or folder `path`, in .handrail."""
    path.parent.mkdir(parents=True, exist_ok=True)
    busy = f"another handrail command is holding {path}. End that command, and try again."
    try:
        with file_lock(path.with_suffix(".lock"), LOCK_WAIT_SECONDS, busy):
            yield
    except Locked as error:
        raise UsageError(str(error)) from error


class Progress:
    """A workspace's progress.json: the last results, the hints shown, the lessons read, the track.

    A result is kept with the fingerprint of the file that earned it, so an edit takes it away.
    Under "lessons", the key "12" stands for the whole lesson and "12.2" for one part of it.
    A grader trusts none of this.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._data = self._read()

    def status(self, name: str, source: bytes) -> Status | None:
        """The last result, if it was for this very source."""
        result = self._data["results"].get(name)
        return Status(result["status"]) if result and result["of"] == fingerprint(source) else None

    def record(self, name: str, source: bytes, status: Status) -> None:
        self._set("results", {name: {"status": status.value, "of": fingerprint(source)}})

    def hints_shown(self, name: str) -> int:
        return int(self._data["hints"].get(name, 0))

    def show_hints(self, name: str, count: int) -> None:
        self._set("hints", {name: count})

    def show_next_hint(self, name: str, most: int) -> int:
        """Count one more hint as shown, up to `most`. Returns how many are."""
        with self._changing() as data:
            data["hints"][name] = min(self.hints_shown(name) + 1, most)
        return self.hints_shown(name)

    def lesson_done(self, module: int) -> bool:
        return bool(self._data["lessons"].get(str(module)))

    def mark_lesson(self, module: int, done: bool = True) -> None:
        """Mark every part of a lesson."""
        with self._changing() as data:
            parts = [key for key in data["lessons"] if key.startswith(f"{module}.")]
            data["lessons"] |= dict.fromkeys([str(module), *parts], done)

    def part_done(self, part: LessonPart) -> bool:
        return self.lesson_done(part.module.number) or bool(self._data["lessons"].get(part.name))

    def mark_part(self, part: LessonPart, done: bool = True) -> None:
        """Mark one part of a lesson. The lesson is read once all its parts are."""
        with self._changing() as data:
            marks = {each.name: self.part_done(each) for each in part.module.parts}
            marks[part.name] = done
            data["lessons"] |= marks | {str(part.module.number): all(marks.values())}

    def first_unread(self, module: Module) -> LessonPart | None:
        return next((part for part in module.parts if not self.part_done(part)), None)

    @property
    def track(self) -> Track:
        """The track that the learner chose, or else the whole course."""
        return track_named(self._data["choices"].get("track"))

    def choose_track(self, track: Track) -> None:
        self._set("choices", {"track": track.name})

    def _set(self, section: str, entries: Mapping[str, object]) -> None:
        # What is already recorded needs no lock, and so no folder that can be written to.
        self._data = self._read()
        if any(self._data[section].get(key) != value for key, value in entries.items()):
            with self._changing() as data:
                data[section].update(entries)

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Any]]:
        """Yield the file's data as it is now, and write it back. Other commands wait meanwhile."""
        with _locked(self._path):
            self._data = self._read()
            yield self._data
            write_atomically(self._path, json.dumps(self._data, indent=1).encode())

    def _read(self) -> dict[str, Any]:
        if not self._path.exists():
            return {"format": PROGRESS_FORMAT} | {section: {} for section in _SECTIONS}
        try:
            data: dict[str, Any] = json.loads(read_text(self._path))
            refuse_newer_format(
                self._path, operator.index(data["format"]), PROGRESS_FORMAT, UsageError
            )
            # Release 0.1.0 writes no such section, and keeps one that it finds.
            data["choices"] = {key: str(each) for key, each in data.get("choices", {}).items()}
            for section in _SECTIONS:
                data[section] = dict(data[section])
            data["hints"] = {name: max(int(count), 0) for name, count in data["hints"].items()}
            for result in data["results"].values():
                result.update(status=Status(result["status"]), of=str(result["of"]))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise UsageError(
                f"{self._path} is damaged. Your work is not in it: delete it, then run "
                "`handrail check --all` to rebuild it."
            ) from error
        return data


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
        with _locked(copies):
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
        with _locked(self.root / DRAFT):
            return self._refresh()

    def _refresh(self) -> list[Path]:
        added = []
        links = Links(self.course)
        for page in all_pages(self.course):
            self._update(self.root / workspace_path(page), links.for_workspace(page).encode())
        for module in self.course.modules:
            for picture in module.folder.glob("*.svg"):
                self._update(self.root / module.folder.name / picture.name, picture.read_bytes())
            for work in module.work:
                if not (path := self.root / work.path).exists():
                    self._update(path, blank(work))
                    added.append(path)
        # The file is left alone, with its comments, while it says the right things.
        if not (self.root / MARKER).exists() or open_workspace(self.root) != self:
            extra = [str(path) for path in self.extra_courses]
            self._update(self.root / MARKER, self.marker(extra_courses=extra))
        return added

    def _update(self, path: Path, content: bytes) -> None:
        if path.exists():
            if path.read_bytes() == content:
                return
            # It may hold the learner's notes.
            self.keep_copy(path)
        with replacing(path, self.root / DRAFT) as draft:
            draft.write_bytes(content)

    def marker(self, **more: object) -> bytes:
        """The content of a handrail.toml for this learner, with `more` fields at its end."""
        fields = {"format": FORMAT, "learner": self.learner, "course": self.version, **more}
        return "".join(f"{key} = {toml_value(value)}\n" for key, value in fields.items()).encode()


def reading_names(course: Course) -> set[str]:
    """The names that the course's pages and pictures have in a workspace."""
    pictures = {each.name for module in course.modules for each in module.folder.glob("*.svg")}
    return pictures | {Path(workspace_path(page)).name for page in all_pages(course)}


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

"""One learner's submission: finds the work among their files, and packs the zip for `submit`."""

import difflib
import io
import re
import tomllib
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from handrail.course.catalogue import Course, Work
from handrail.course.errors import UsageError
from handrail.course.status import status_without_running
from handrail.course.workspace import FORMAT, MARKER, Workspace, fingerprint, reading_names
from handrail.formats import refuse_newer_format
from handrail.grading.intake.archives import (
    SUBMISSION_LIMITS,
    FileNode,
    NodeKind,
    Unreadable,
    Unzipper,
)
from handrail.grading.intake.handout import Handout

_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
# What `python -m venv` makes. A learner may have run that in the folder that holds their work.
_ENVIRONMENT = {"pyvenv.cfg", "bin", "scripts", "lib", "lib64", "include", "share", "etc"}
# What browsers, file managers and Canvas add to a name that is taken. Canvas ends with a UUID.
_COPY = re.compile(
    r"^copy (\([0-9]+\) )?of |(-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"| ?\([0-9]+\)|[- ][0-9]+|( -)? copy)$"
)
_TEST = re.compile(r"^tests?_|_tests?$")
_LONGEST_NAME = 255
OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".gz", ".tgz")
LARGEST_FILE = 1 << 20
# tomllib needs memory by the square of a dotted key's length.
_LARGEST_MARKER = 4 << 10
MOST_ZIPS_DEEP = 3
MOST_FOLDERS_DEEP = 40
MOST_CANDIDATES = 5
MOST_NOTES = 20


def without_clutter(nodes: list[FileNode]) -> list[FileNode]:
    """A folder's entries without hidden files, caches and the parts of a virtual environment."""
    if any(node.name == "pyvenv.cfg" for node in nodes):
        nodes = [node for node in nodes if node.name.lower() not in _ENVIRONMENT]
    return [node for node in nodes if not _is_clutter(node)]


def _is_clutter(node: FileNode) -> bool:
    hidden = node.name.startswith(".") and not node.name.startswith("../")
    return hidden or node.name.lower() in _CLUTTER


class FileMatcher:
    """Decides by its name alone which exercise or practice sheet a file is for."""

    def __init__(self, course: Course) -> None:
        self._work = {PurePosixPath(work.path).name: work for work in course.work}
        self._parts = [_stem_and_extension(name) for name in self._work]
        self._folders = {module.folder.name for module in course.modules}
        # The files that `handrail start` puts beside the work.
        self.material = reading_names(course)
        self.handout = Handout(course)

    def work(self, node: FileNode) -> Work | None:
        if node.kind is NodeKind.FOLDER:
            return None
        return self.exact(node.name) or self._contained(node.name)

    def exact(self, name: str) -> Work | None:
        """The work that has this name, apart from letter case and what a copy adds."""
        stem, extension = _stem_and_extension(name)
        while True:
            if work := self._work.get(f"{re.sub('[- ]', '_', stem)}.{extension}"):
                return work
            stem, copies = _COPY.subn("", stem, count=1)
            if not copies:
                return None

    def _contained(self, name: str) -> Work | None:
        """The one work whose name is a part of this one, as in ada_migrate_final.py."""
        stem, extension = _stem_and_extension(name)
        stem = re.sub("[- ]", "_", stem)
        if name in self.material or _TEST.search(stem):
            return None
        parts = [part for part, its in self._parts if its == extension and part in stem]
        # practice_01 is no part of practice_012.
        parts = [p for p in parts if not (p[-1].isdigit() and stem.partition(p)[2][:1].isdigit())]
        longest = max(parts, key=len, default="")
        return (
            self._work.get(f"{longest}.{extension}") if all(p in longest for p in parts) else None
        )

    def marks_a_workspace(self, node: FileNode) -> bool:
        return node.name == MARKER or (node.kind is NodeKind.FOLDER and node.name in self._folders)

    def nearest(self, node: FileNode) -> str | None:
        """The file name that this one may be a typo for. Extensions are not compared."""
        names = {PurePosixPath(name).stem: name for name in self._work}
        close = difflib.get_close_matches(node.name.lower().partition(".")[0][:99], names, 1, 0.7)
        return names[close[0]] if close else None


def _stem_and_extension(name: str) -> tuple[str, str]:
    # Windows hides extensions, so Notepad's migrate.py.txt looks right to its author.
    stem, _, extension = name[-_LONGEST_NAME:].lower().removesuffix(".txt").rpartition(".")
    return stem, extension


@dataclass(frozen=True)
class SentFile:
    """A file that a learner sent for some work. `problem` says why it has no content."""

    filename: str
    content: bytes = b""
    problem: str = ""


@dataclass
class SubmissionContents:
    """The work that was found in one submission, with notes on all else.

    `signed` is the name in handrail.toml, and `packed` says that `handrail submit` wrote it.
    """

    files: dict[Work, list[SentFile]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    signed: str = ""
    version: str = ""
    packed: bool = False


def read_contents(nodes: Sequence[FileNode], matcher: FileMatcher) -> SubmissionContents:
    """Read the work in these files, folders and zips, which are all one learner's."""
    contents = SubmissionContents()
    unmatched: list[str] = []
    renamed: dict[Work, list[SentFile]] = {}
    with ExitStack() as stack:
        for path, node in walk(nodes, Unzipper(SUBMISSION_LIMITS, stack), contents.unreadable):
            if exercise := matcher.handout.starter_of(path):
                _add_if_edited(renamed, exercise, path, node)
            elif matcher.handout.has(path) and not matcher.exact(node.name):
                continue
            elif work := matcher.work(node):
                found = contents.files if matcher.exact(node.name) else renamed
                _add_candidate(found.setdefault(work, []), path, node)
            elif node.name == MARKER:
                _read_marker(contents, node)
            elif node.name not in matcher.material:
                unmatched.append(path)
                if len(unmatched) <= MOST_NOTES:
                    contents.notes.append(_unmatched_note(path, node, matcher))
    if len(unmatched) > MOST_NOTES:
        contents.notes.append(f"{len(unmatched) - MOST_NOTES} more files match no exercise.")
    for work, candidates in renamed.items():
        _add_renamed(contents, work, candidates)
    for work, candidates in contents.files.items():
        contents.files[work] = _files_to_grade(work, candidates, contents.notes)
    return contents


def walk(
    nodes: Sequence[FileNode],
    unzipper: Unzipper,
    unreadable: list[str],
    above: str = "",
    zips: int = 0,
) -> Iterator[tuple[str, FileNode]]:
    """Every file with its path. What cannot be opened is added to `unreadable`."""
    for node in nodes:
        path = above + node.name
        if node.kind is not NodeKind.FOLDER and not node.is_zip:
            yield path, node
            continue
        try:
            if zips + node.is_zip > MOST_ZIPS_DEEP or above.count("/") > MOST_FOLDERS_DEEP:
                raise Unreadable(
                    f"{path} is nested more than {MOST_ZIPS_DEEP} zips or {MOST_FOLDERS_DEEP} "
                    "folders deep. Send the work in one zip."
                )
            below = without_clutter(unzipper.entries(node))
        except Unreadable as problem:
            if len(unreadable) < MOST_NOTES:
                unreadable.append(str(problem))
        else:
            yield from walk(below, unzipper, unreadable, f"{path}/", zips + node.is_zip)


def _add_if_edited(
    found: dict[Work, list[SentFile]], work: Work, path: str, node: FileNode
) -> None:
    """A starter in the student copy counts only if the learner did the work in it."""
    with suppress(Unreadable):
        if not status_without_running(work, node.read(LARGEST_FILE)):
            _add_candidate(found.setdefault(work, []), path, node)


def _add_renamed(contents: SubmissionContents, work: Work, renamed: list[SentFile]) -> None:
    """Files whose names only contain the work's count unless one with its own name was edited."""
    names = ", ".join(each.filename for each in renamed)
    exact = contents.files.get(work, [])
    if edited := [each for each in exact if _is_edited(work, each)]:
        contents.notes.append(f"Graded {edited[0].filename} for {work.name}, and not {names}.")
    else:
        contents.notes.append(f"Took {names} for {work.name}.")
        contents.files[work] = exact + renamed


def _is_edited(work: Work, file: SentFile) -> bool:
    return bool(file.problem) or not status_without_running(work, file.content)


def _add_candidate(candidates: list[SentFile], path: str, node: FileNode) -> None:
    if len(candidates) > MOST_CANDIDATES:
        return
    try:
        sent = SentFile(path, node.read(LARGEST_FILE))
    except Unreadable as problem:
        sent = SentFile(path, problem=str(problem))
    if len(candidates) == MOST_CANDIDATES:
        sent = SentFile(path, problem=f"there are over {MOST_CANDIDATES} such files. Send one.")
    candidates.append(sent)


def _files_to_grade(work: Work, candidates: list[SentFile], notes: list[str]) -> list[SentFile]:
    """Drop copies and untouched starters. If several files remain, each is graded."""
    if len(candidates) == 1:
        return candidates
    found = f"{len(candidates)} files for {work.name}: {', '.join(c.filename for c in candidates)}."
    distinct = {(fingerprint(each.content), each.problem): each for each in candidates}
    if len(distinct) == 1:
        notes.append(f"{found} They are the same.")
        return candidates[:1]
    edited = [each for each in distinct.values() if _is_edited(work, each)]
    if not edited:
        notes.append(f"{found} None was edited.")
        return candidates[:1]
    notes.append(
        f"{found} Graded {edited[0].filename}, the only one that was edited."
        if len(edited) == 1
        else f"{found} Each one that was edited is graded."
    )
    return edited


def _read_marker(contents: SubmissionContents, node: FileNode) -> None:
    try:
        fields = tomllib.loads(node.read(_LARGEST_MARKER).decode("utf-8-sig"))
    except (Unreadable, ValueError, RecursionError):
        contents.notes.append(f"{node.name} cannot be read, so the course version is not known.")
        return
    try:
        refuse_newer_format(node.name, fields.get("format"), FORMAT, Unreadable)
    except Unreadable as newer:
        contents.notes.append(str(newer))
        return
    name, version = (fields.get(key) for key in ("learner", "course"))
    contents.signed = " ".join(name.split())[:200] if isinstance(name, str) else ""
    contents.version = version[:40] if isinstance(version, str) else ""
    contents.packed = "submitted" in fields


def _unmatched_note(path: str, node: FileNode, matcher: FileMatcher) -> str:
    if node.kind is NodeKind.LINK:
        return f"{path} is a link or points outside the submission, and was not followed."
    if node.name.lower().endswith(OTHER_ARCHIVES):
        return f"{path} is an archive, but not a zip. Send a zip."
    advice = f" Did you mean {near}?" if (near := matcher.nearest(node)) else ""
    return f"{path} matches no exercise, and was not graded.{advice}"


def pack(home: Workspace, works: Sequence[Work], now: datetime) -> bytes:
    """The zip that a learner hands in: their work, their name and the course version."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MARKER, home.marker(submitted=now.isoformat(timespec="seconds")))
        for work in works:
            if (source := home.source(work)) is None:
                continue
            if len(source) > LARGEST_FILE:
                raise UsageError(
                    f"{work.path} is larger than {LARGEST_FILE >> 20} MB, so it would not be "
                    "graded. Take out whatever was pasted into it."
                )
            archive.writestr(work.path, source)
    return packed.getvalue()

"""Splits a folder or a Canvas or Moodle download into submissions, and stores them."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from handrail.course.catalogue import Course
from handrail.course.errors import UsageError
from handrail.grading.history import Arrival
from handrail.grading.intake.archives import (
    DOWNLOAD_LIMITS,
    SUBMISSION_LIMITS,
    FileNode,
    NodeKind,
    Unreadable,
    Unzipper,
    node_at,
)
from handrail.grading.intake.labels import LabelReader, PlatformLabel
from handrail.grading.intake.roster import Roster, stored_roster
from handrail.grading.intake.submission import (
    OTHER_ARCHIVES,
    FileMatcher,
    SubmissionContents,
    read_contents,
    walk,
    without_clutter,
)
from handrail.grading.store import GradingStore, Receipt, Sender, StoredFile

# Many learners' folders and zips have these names, so they identify nobody.
_COMMON_NAMES = ("workspace", "submission", "handrail")
_MOST_WRAPPERS = 5


@dataclass(frozen=True)
class Submission:
    """What one learner sent. `key` is what a later download is matched by."""

    key: str
    name: str
    contents: SubmissionContents
    label: PlatformLabel | None = None
    upload: str = ""


class DownloadReader:
    """Reads one submission at a time.

    `notices` lists the files that are no learner's, and `stray` names those that may hold work.
    """

    def __init__(self, course: Course, out: Path, roster: Roster | None = None) -> None:
        self.notices: list[str] = []
        self.stray: list[str] = []
        self._matcher = FileMatcher(course)
        self._labels = LabelReader(self._matcher, roster or Roster([]))
        self._out = out.resolve()

    def read(self, path: Path, single: bool = False) -> Iterator[Submission]:
        path = path.resolve()
        if not path.exists():
            raise UsageError(f"{path} is not there. Name a folder or a zip of submissions.")
        root = node_at(path, self._out)
        with ExitStack() as stack:
            unzipper = Unzipper(DOWNLOAD_LIMITS, stack)
            try:
                entries = None if single else self._class_in(root, unzipper)
            except Unreadable as problem:
                raise UsageError(str(problem)) from problem
            if entries is not None:
                yield from self._each_learner(entries)
            elif _holds_files(root):
                yield self._unlabelled(_stem(root), [root], prefer_signed=True)
            elif self._matcher.work(root):
                yield self._unlabelled(path.parent.name, [root])
            else:
                raise UsageError(
                    f"{path.name} is not a folder, a zip or an exercise's file. Name one that is."
                )

    def _class_in(
        self, node: FileNode, unzipper: Unzipper, depth: int = 0
    ) -> list[FileNode] | None:
        """The entries of the class that this holds, or None if it is one learner's work."""
        if self._labels.platform([node]):
            return [node]
        if not _holds_files(node) or depth > _MOST_WRAPPERS:
            return None
        entries = without_clutter(unzipper.entries(node))
        if any(map(self._matcher.marks_a_workspace, entries)):
            return None
        if self._labels.platform(entries):
            return entries
        inner = list(filter(_holds_files, entries))
        if any(map(self._matcher.work, entries)):
            return entries if any(map(self._holds_work, inner)) else None
        if len(inner) != 1:
            return entries if inner or not depth else None
        if node.is_zip and inner[0].size > SUBMISSION_LIMITS.gigabytes << 30:
            return None
        try:
            wrapped = self._class_in(inner[0], unzipper, depth + 1)
        except Unreadable:
            wrapped = None
        if wrapped and (self._labels.platform(wrapped) or sum(map(self._holds_work, wrapped)) > 1):
            self._report_unowned([entry for entry in entries if entry is not inner[0]])
            return wrapped
        # A zip around one folder is one learner's. A folder around one is a class of one.
        return None if node.is_zip or depth else entries

    def _holds_work(self, node: FileNode) -> bool:
        with ExitStack() as stack:
            files = walk([node], Unzipper(SUBMISSION_LIMITS, stack), [])
            return _holds_files(node) and any(self._matcher.work(file) for _, file in files)

    def _each_learner(self, entries: list[FileNode]) -> Iterator[Submission]:
        labelled: dict[str, list[tuple[PlatformLabel, FileNode]]] = {}
        named: dict[str, list[FileNode]] = {}
        platform = self._labels.platform(entries)
        for node in entries:
            if platform and (label := self._labels.read(node, platform)):
                labelled.setdefault(label.key, []).append((label, node))
            elif _holds_files(node):
                named.setdefault(_stem(node), []).append(node)
            else:
                self._report_unowned([node])
        for key, uploads in labelled.items():
            label = max((label for label, _ in uploads), key=lambda label: label.attachment)
            files = [replace(node, name=each.filename or "files") for each, node in uploads]
            contents = read_contents(without_clutter(files), self._matcher)
            _, to_answer = max(uploads, key=lambda upload: self._fit_for_feedback(*upload))
            yield Submission(key, label.name, contents, label, to_answer.name)
        for stem, nodes in named.items():
            yield self._unlabelled(stem, nodes)

    def _fit_for_feedback(self, label: PlatformLabel, node: FileNode) -> tuple[int, ...]:
        """Ranks uploads. Feedback goes back under one's name, so a zip or a text file is best."""
        is_work = self._matcher.exact(label.filename) is not None
        return node.is_zip or is_work, label.attachment

    def _unlabelled(
        self, stem: str, nodes: list[FileNode], prefer_signed: bool = False
    ) -> Submission:
        """A submission named after its folder or zip, or else as signed in its handrail.toml."""
        contents = read_contents(nodes, self._matcher)
        by_submit = contents.packed and nodes[0].is_zip
        if contents.signed and (by_submit or stem.lower() in _COMMON_NAMES):
            return Submission(f"{stem} ({contents.signed})", contents.signed, contents)
        return Submission(stem, (prefer_signed and contents.signed) or stem, contents)

    def _report_unowned(self, nodes: list[FileNode]) -> None:
        for node in nodes:
            why = "is a link" if node.kind is NodeKind.LINK else "is in no learner's folder or zip"
            self.notices.append(f"{node.name} {why}, and was not graded.")
            is_archive = node.name.lower().endswith(OTHER_ARCHIVES)
            is_upload = self._labels.read(node, "canvas") is not None
            is_ours = self._matcher.work(node) or self._matcher.nearest(node)
            if node.kind is NodeKind.LINK or is_archive or is_upload or is_ours:
                self.stray.append(node.name)


def _holds_files(node: FileNode) -> bool:
    return node.kind is NodeKind.FOLDER or node.is_zip


def _stem(node: FileNode) -> str:
    return node.name[: -len(".zip")] if node.is_zip else node.name


def receipt_for(
    store: GradingStore, submission: Submission, origin: Path, late: bool | None
) -> Receipt:
    """Store a submission's files, and describe it as if its learner had sent nothing else."""
    contents, label = submission.contents, submission.label
    platform_late = label.late if label else None
    sender = Sender(
        submission.key,
        submission.name,
        label.id if label else None,
        contents.signed,
        contents.version,
        json.dumps(str(origin.resolve())),
        label.attachment if label else 0,
        json.dumps([*contents.unreadable, *contents.notes]),
        " ".join(contents.unreadable),
        bool(platform_late and late is not False),
        submission.upload,
    )
    is_late = bool(late) or sender.late
    files = {
        work.name: [
            StoredFile(store.save_content(sent.content), sent.filename, sent.problem, is_late)
            for sent in candidates
        ]
        for work, candidates in contents.files.items()
    }
    complete = origin.is_dir() and not label and not contents.unreadable
    return Receipt(sender, files, complete, late, platform_late)


def store_download(
    store: GradingStore,
    course: Course,
    path: Path,
    out: Path,
    single: bool = False,
    late: bool | None = None,
) -> list[str]:
    """Store all the work in `path`, assigned or not. Returns notices that concern no learner.

    `out` is the grading folder, and `single` says that `path` is one learner's.
    """
    if path.resolve() == out.resolve():
        raise UsageError("--out names the submissions themselves. Give the results another folder.")
    reader = DownloadReader(course, out, stored_roster(store))
    arrival = Arrival(store, path)
    found = older = 0
    for submission in reader.read(path, single):
        found += 1
        with store.transaction():
            older += not arrival.add(receipt_for(store, submission, path, late))
    if not found and not store.setting("roster", []):
        advice = f"{path} holds no submission. Give each learner a folder or a zip in it."
        raise UsageError("\n".join([*reader.notices[:10], advice]))
    if older:
        reader.notices.append(
            f"Left out {older} of {path.name}'s submissions: later ones are here."
        )
    stray = store.setting("stray", {}) | {str(path.resolve()): reader.stray}
    store.remember("stray", {where: names for where, names in stray.items() if names})
    arrival.finish(reader.notices)
    return reader.notices

"""Works out whose files are whose, in a folder, a download or a single submission."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from handrail.course.catalogue import Course
from handrail.course.errors import UsageError
from handrail.grading.matching import Matcher, without_clutter
from handrail.grading.platforms import Label, read_label
from handrail.grading.submission import Contents, read_contents, walk
from handrail.grading.trees import DOWNLOAD, SUBMISSION, Node, Shape, Unreadable, Unzipper, on_disk

# Many learners' folders and zips have these names, so they tell nobody apart.
_COMMON_NAMES = ("workspace", "submission", "handrail")
_MOST_WRAPPERS = 5


@dataclass(frozen=True)
class Submission:
    """`key` is what a later download is matched by. `label` is the platform's, if any."""

    key: str
    name: str
    contents: Contents
    label: Label | None = None


class Intake:
    """Reads one submission at a time. `notices` is about what belongs to nobody."""

    def __init__(self, course: Course, out: Path) -> None:
        self.notices: list[str] = []
        self._matcher = Matcher(course)
        self._out = out.resolve()

    def read(self, path: Path, single: bool = False) -> Iterator[Submission]:
        path = path.resolve()
        if not path.exists():
            raise UsageError(f"{path} is not there. Name a folder or a zip of submissions.")
        root = on_disk(path, self._out)
        with ExitStack() as stack:
            unzipper = Unzipper(DOWNLOAD, stack)
            try:
                entries = None if single else self._class_in(root, unzipper)
            except Unreadable as problem:
                raise UsageError(str(problem)) from problem
            if entries is not None:
                yield from self._each_learner(entries)
            elif _holds_files(root):
                yield self._unlabelled(_stem(root), [root], alone=True)
            elif self._matcher.work(root):
                yield self._unlabelled(path.parent.name, [root])
            else:
                raise UsageError(
                    f"{path.name} is not a folder, a zip or an exercise's file. Name one that is."
                )

    def _class_in(self, node: Node, unzipper: Unzipper, depth: int = 0) -> list[Node] | None:
        """The entries of the class that this holds, or None if it is one learner's work."""
        if self._is_labelled(node):
            return [node]
        if not _holds_files(node) or depth > _MOST_WRAPPERS:
            return None
        entries = without_clutter(unzipper.inside(node))
        if any(map(self._matcher.marks_a_workspace, entries)):
            return None
        if any(map(self._is_labelled, entries)):
            return entries
        inner = list(filter(_holds_files, entries))
        if any(map(self._matcher.work, entries)):
            return entries if any(map(self._holds_work, inner)) else None
        if len(inner) != 1:
            return entries if inner or not depth else None
        if node.is_zip and inner[0].size > SUBMISSION.gigabytes << 30:
            return None
        try:
            wrapped = self._class_in(inner[0], unzipper, depth + 1)
        except Unreadable:
            wrapped = None
        if wrapped and (any(map(read_label, wrapped)) or sum(map(self._holds_work, wrapped)) > 1):
            self._belong_to_nobody([entry for entry in entries if entry is not inner[0]])
            return wrapped
        # A zip around one folder is one learner's. A folder around one is a class of one.
        return None if node.is_zip or depth else entries

    def _is_labelled(self, node: Node) -> bool:
        """Canvas's pattern alone would also fit notes_2024_10_draft.txt."""
        label = read_label(node)
        if label is None or label.platform == "moodle":
            return label is not None
        return node.is_zip or self._matcher.work(replace(node, name=label.filename)) is not None

    def _holds_work(self, node: Node) -> bool:
        with ExitStack() as stack:
            files = walk([node], Unzipper(SUBMISSION, stack), [])
            return _holds_files(node) and any(self._matcher.work(file) for _, file in files)

    def _each_learner(self, entries: list[Node]) -> Iterator[Submission]:
        labelled: dict[str, list[tuple[Label, Node]]] = {}
        named: dict[str, list[Node]] = {}
        download = any(map(self._is_labelled, entries))
        for node in entries:
            if download and (label := read_label(node)):
                file = replace(node, name=label.filename or "files")
                labelled.setdefault(f"{label.platform}:{label.id}", []).append((label, file))
            elif _holds_files(node):
                named.setdefault(_stem(node), []).append(node)
            else:
                self._belong_to_nobody([node])
        for key, uploads in labelled.items():
            label = max((label for label, _ in uploads), key=lambda label: label.attachment)
            contents = read_contents(without_clutter([file for _, file in uploads]), self._matcher)
            yield Submission(key, label.name, contents, label)
        for stem, nodes in named.items():
            yield self._unlabelled(stem, nodes)

    def _unlabelled(self, stem: str, nodes: list[Node], alone: bool = False) -> Submission:
        """A name that the instructor gave a folder counts for more than one typed inside it."""
        contents = read_contents(nodes, self._matcher)
        by_submit = contents.packed and nodes[0].is_zip
        if contents.signed and (by_submit or stem.lower() in _COMMON_NAMES):
            return Submission(f"{stem} ({contents.signed})", contents.signed, contents)
        return Submission(stem, (alone and contents.signed) or stem, contents)

    def _belong_to_nobody(self, nodes: list[Node]) -> None:
        for node in nodes:
            why = "is a link" if node.shape is Shape.LINK else "is in no learner's folder or zip"
            self.notices.append(f"{node.name} {why}, and was not graded.")


def _holds_files(node: Node) -> bool:
    return node.shape is Shape.FOLDER or node.is_zip


def _stem(node: Node) -> str:
    return node.name[: -len(".zip")] if node.is_zip else node.name

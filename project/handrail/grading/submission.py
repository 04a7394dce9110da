"""Finds the work in what one learner sent, and says what it could not place."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from handrail.course import workspace
from handrail.course.catalogue import Work
from handrail.course.progress import fingerprint
from handrail.grading.matching import Matcher, without_clutter
from handrail.grading.trees import SUBMISSION, Node, Shape, Unreadable, Unzipper

LARGEST_FILE = 1 << 20
MOST_ZIPS_DEEP = 3
MOST_FOLDERS_DEEP = 40
MOST_CANDIDATES = 5
MOST_NAMED = 20


@dataclass(frozen=True)
class Sent:
    """A file meant for some work. `problem` says why it has no content."""

    filename: str
    content: bytes = b""
    problem: str = ""


@dataclass
class Contents:
    """`signed` is the name in handrail.toml, and `packed` says that `handrail submit` wrote it."""

    files: dict[Work, list[Sent]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    signed: str = ""
    version: str = ""
    packed: bool = False


def read_contents(nodes: Sequence[Node], matcher: Matcher) -> Contents:
    contents = Contents()
    strays: list[str] = []
    with ExitStack() as stack:
        for path, node in walk(nodes, Unzipper(SUBMISSION, stack), contents.unreadable):
            if work := matcher.work(node):
                _add_candidate(contents, work, path, node)
            elif node.name == workspace.MARKER:
                _read_marker(contents, node)
            elif not matcher.is_reading(node):
                strays.append(path)
                if len(strays) <= MOST_NAMED:
                    contents.notes.append(_stray(path, node, matcher))
    if len(strays) > MOST_NAMED:
        contents.notes.append(f"{len(strays) - MOST_NAMED} more files match no exercise.")
    for work, candidates in contents.files.items():
        contents.files[work] = _narrow(work, candidates, contents.notes)
    return contents


def walk(
    nodes: Sequence[Node], unzipper: Unzipper, unreadable: list[str], above: str = "", zips: int = 0
) -> Iterator[tuple[str, Node]]:
    """Every file with its path. What cannot be opened is added to `unreadable`."""
    for node in nodes:
        path = above + node.name
        if node.shape is not Shape.FOLDER and not node.is_zip:
            yield path, node
            continue
        try:
            if zips + node.is_zip > MOST_ZIPS_DEEP or above.count("/") > MOST_FOLDERS_DEEP:
                raise Unreadable(
                    f"{path} is nested more than {MOST_ZIPS_DEEP} zips or {MOST_FOLDERS_DEEP} "
                    "folders deep. Send the work in one zip."
                )
            below = without_clutter(unzipper.inside(node))
        except Unreadable as problem:
            if len(unreadable) < MOST_NAMED:
                unreadable.append(str(problem))
        else:
            yield from walk(below, unzipper, unreadable, f"{path}/", zips + node.is_zip)


def _add_candidate(contents: Contents, work: Work, path: str, node: Node) -> None:
    candidates = contents.files.setdefault(work, [])
    if len(candidates) > MOST_CANDIDATES:
        return
    try:
        sent = Sent(path, node.read(LARGEST_FILE))
    except Unreadable as problem:
        sent = Sent(path, problem=str(problem))
    if len(candidates) == MOST_CANDIDATES:
        sent = Sent(path, problem=f"there are over {MOST_CANDIDATES} such files. Send one.")
    candidates.append(sent)


def _narrow(work: Work, candidates: list[Sent], notes: list[str]) -> list[Sent]:
    """Choose only where the choice is plain. The rest are all graded, for a person to settle."""
    if len(candidates) == 1:
        return candidates
    found = f"{len(candidates)} files for {work.name}: {', '.join(c.filename for c in candidates)}."
    distinct = {(fingerprint(each.content), each.problem): each for each in candidates}
    if len(distinct) == 1:
        notes.append(f"{found} They are the same.")
        return candidates[:1]
    blank = (fingerprint(workspace.blank(work)), "")
    edited = [each for key, each in distinct.items() if key != blank]
    notes.append(
        f"{found} Graded {edited[0].filename}, the only one that was edited."
        if len(edited) == 1
        else f"{found} Each one that was edited is graded."
    )
    return edited


def _read_marker(contents: Contents, node: Node) -> None:
    try:
        fields = tomllib.loads(node.read(LARGEST_FILE).decode("utf-8-sig"))
    except (Unreadable, ValueError, RecursionError):
        contents.notes.append(f"{node.name} cannot be read, so the course version is not known.")
        return
    if type(found := fields.get("format")) is int and found > workspace.FORMAT:
        contents.notes.append(f"{node.name} is from a newer Handrail. Upgrade, and grade again.")
        return
    name, version = (fields.get(key) for key in ("learner", "course"))
    contents.signed = " ".join(name.split())[:200] if isinstance(name, str) else ""
    contents.version = version[:40] if isinstance(version, str) else ""
    contents.packed = "submitted" in fields


def _stray(path: str, node: Node, matcher: Matcher) -> str:
    if node.shape is Shape.LINK:
        return f"{path} is a link or points outside the submission, and was not followed."
    if node.name.lower().endswith((".7z", ".rar", ".tar", ".gz", ".tgz")):
        return f"{path} is an archive, but not a zip. Send a zip."
    advice = f" Did you mean {near}?" if (near := matcher.nearest(node)) else ""
    return f"{path} matches no exercise, and was not graded.{advice}"

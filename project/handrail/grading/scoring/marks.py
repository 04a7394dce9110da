"""Works out a written answer's mark from its log of entries, which only grows.

Each entry says how much of the log its marker had seen. It replaces those entries, and the marker's
own earlier ones. If entries remain that disagree, two people marked without knowing of each other:
that is a conflict, and the answer is pending until someone who sees both marks it.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from handrail.course.errors import UsageError
from handrail.course.practice import Question
from handrail.grading.spreadsheets import read_points
from handrail.grading.store import MarkEntry

BROWSER = "the browser"
# Starts the name of a page that marked without having seen another's mark.
TAB = "tab:"
# Ends the name of a marker whose entry was put back by an undo.
RESTORED = " (restored)"


@dataclass(frozen=True)
class Mark:
    """An answer's current mark. It is pending while `points` is None.

    `changed` says that the answer is no longer the one that was marked, and `unreadable` that
    its sheet cannot be read. `rivals` are the entries that conflict.
    """

    points: float | None = None
    comment: str = ""
    ticked: tuple[int, ...] = ()
    changed: bool = False
    conflict: str = ""
    seen: int = 0
    rivals: tuple[MarkEntry, ...] = ()
    unreadable: bool = False

    @property
    def flag(self) -> str:
        if self.conflict:
            return f"the marks conflict: {self.conflict}"
        if self.changed and self.unreadable:
            return "the answer has changed since it was marked: the new sheet cannot be read"
        return "the answer has changed since it was marked" if self.changed else ""


def answer_digest(answer: str) -> str:
    """A short digest, equal for two answers that differ only in spacing."""
    return hashlib.sha256(" ".join(answer.split()).encode()).hexdigest()[:10]


def clean_comment(typed: str) -> str:
    return typed.encode(errors="replace").decode().replace("\r\n", "\n").strip()


def current_entries(log: Sequence[MarkEntry]) -> list[MarkEntry]:
    """The entries that no later one has replaced."""
    return [
        entry
        for at, entry in enumerate(log)
        if not any(e.seen >= entry.number or e.marker == entry.marker for e in log[at + 1 :])
    ]


def mark_of(log: Sequence[MarkEntry], answer: str) -> Mark:
    """The mark that follows from a log. `answer` is the digest of the current answer."""
    live = current_entries(log)
    scored = [entry for entry in live if entry.points is not None]
    # A mark for today's answer outranks one for an answer that has since been replaced.
    scored = [entry for entry in scored if entry.answer == answer] or scored
    comment = "\n".join(dict.fromkeys(entry.comment for entry in live if entry.comment))
    seen = log[-1].number if log else 0
    if not scored:
        return Mark(comment=comment, seen=seen)
    if _disagree(scored):
        conflict = " and ".join(f"{e.points:g} in {_marker_name(e.marker)}" for e in scored)
        return Mark(comment=comment, conflict=conflict, seen=seen, rivals=tuple(scored))
    last = scored[-1]
    return Mark(last.points, comment, last.ticked, changed=last.answer != answer, seen=seen)


def _disagree(entries: Sequence[MarkEntry]) -> bool:
    # A sheet has no ticks of its own, so only a tab can disagree about them.
    from_tab = any(entry.marker.startswith(TAB) for entry in entries)
    ticks = {entry.ticked for entry in entries if entry.ticked and from_tab}
    return len({entry.points for entry in entries}) > 1 or len(ticks) > 1


def _marker_name(marker: str) -> str:
    """A sheet's name with its folder, which is often all that tells two copies apart."""
    if marker.startswith(TAB):
        return "another tab"
    return "/".join(PurePath(marker.replace(RESTORED, "")).parts[-2:])


@dataclass(frozen=True)
class GivenPoints:
    """What a marker gives an answer. None takes the mark away."""

    points: float | None
    ticked: tuple[int, ...] = ()


def points_from_rubric(question: Question, ticked: Sequence[str]) -> GivenPoints:
    """The points for these rubric items, each given as its index."""
    if not set(ticked) <= {str(at) for at in range(len(question.rubric))}:
        raise UsageError("the rubric has changed. Load the page again.")
    earned = sum(item.points for at, item in enumerate(question.rubric) if str(at) in ticked)
    return GivenPoints(max(0, min(earned, question.points)), tuple(sorted({*map(int, ticked)})))


def points_from_text(question: Question, typed: str) -> GivenPoints:
    """The points that a marker typed. Empty text takes the mark away."""
    try:
        return GivenPoints(read_points(typed.strip(), question.points) if typed.strip() else None)
    except ValueError as error:
        raise UsageError(str(error)) from error

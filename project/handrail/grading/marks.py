"""Marks for written answers: a log that only grows, and the mark that follows from it.

Each entry says how much of the log its marker had seen. It replaces those entries, and the
marker's own earlier ones. If entries remain that disagree, two people marked without knowing of
each other: that is a conflict, and the answer is pending until someone who sees both marks it.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from handrail.grading.store import Store


@dataclass(frozen=True)
class Entry:
    """`answer` is the digest of what was marked. `ticked` are rubric items, counted from 0."""

    marker: str
    seen: int
    points: float | None
    comment: str
    ticked: tuple[int, ...]
    answer: str
    number: int = 0


@dataclass(frozen=True)
class Mark:
    """No points means pending. `changed` says that the answer is not the one that was marked."""

    points: float | None = None
    comment: str = ""
    ticked: tuple[int, ...] = ()
    changed: bool = False
    conflict: str = ""
    seen: int = 0

    @property
    def flag(self) -> str:
        if self.conflict:
            return f"the marks conflict: {self.conflict}"
        return "the answer has changed since it was marked" if self.changed else ""


def answer_digest(answer: str) -> str:
    """Equal for two answers that differ only in spacing."""
    return hashlib.sha256(" ".join(answer.split()).encode()).hexdigest()[:10]


def entries(store: Store, learner: str, question: str) -> list[Entry]:
    query = "SELECT * FROM marks WHERE learner = ? AND question = ? ORDER BY number"
    return [
        Entry(
            row["marker"],
            row["seen"],
            row["points"],
            row["comment"],
            tuple(json.loads(row["ticked"])),
            row["answer"],
            row["number"],
        )
        for row in store.run(query, learner, question)
    ]


def append(store: Store, learner: str, question: str, entry: Entry) -> None:
    row = (entry.marker, entry.seen, entry.points, entry.comment, json.dumps(entry.ticked))
    statement = "INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
    store.run(statement, learner, question, *row, entry.answer)


def standing(log: Sequence[Entry]) -> list[Entry]:
    """The entries that no later one has replaced."""
    return [
        entry
        for at, entry in enumerate(log)
        if not any(e.seen >= entry.number or e.marker == entry.marker for e in log[at + 1 :])
    ]


def mark_of(log: Sequence[Entry], answer: str) -> Mark:
    """`answer` is the digest of the answer as it is now."""
    live = standing(log)
    scored = [entry for entry in live if entry.points is not None]
    # A mark for today's answer outranks one for an answer that has since been replaced.
    scored = [entry for entry in scored if entry.answer == answer] or scored
    comment = "\n".join(dict.fromkeys(entry.comment for entry in live if entry.comment))
    seen = log[-1].number if log else 0
    if not scored:
        return Mark(comment=comment, seen=seen)
    if len({entry.points for entry in scored}) > 1:
        conflict = " and ".join(f"{e.points:g} in {_short(e.marker)}" for e in scored)
        return Mark(comment=comment, conflict=conflict, seen=seen)
    last = scored[-1]
    return Mark(last.points, comment, last.ticked, changed=last.answer != answer, seen=seen)


def _short(marker: str) -> str:
    """A sheet's marker is its path, and assistants' copies often differ only in their folder."""
    return "/".join(PurePath(marker).parts[-2:])

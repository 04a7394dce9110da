"""Merges a submission into what the same learner sent before."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from handrail.grading.intake import Submission
from handrail.grading.platforms import Label
from handrail.grading.store import Store


@dataclass(frozen=True)
class File:
    """A file as the store has it. `problem` says why it could not be read."""

    digest: str
    filename: str
    problem: str
    late: bool


def files_of(store: Store, learner: str) -> dict[str, list[File]]:
    found: dict[str, list[File]] = {}
    for row in store.run("SELECT * FROM files WHERE learner = ? ORDER BY filename", learner):
        file = File(row["digest"], row["filename"], row["problem"], bool(row["late"]))
        found.setdefault(row["work"], []).append(file)
    return found


def receive(store: Store, submission: Submission, origin: Path, late: bool | None) -> bool:
    """False if Canvas's numbering shows that a later attempt is already here.

    A file replaces the earlier one for its exercise, and files that were not sent again stay.
    Only a folder that is graded again where it lies is taken to be complete.
    """
    key, contents, label = submission.key, submission.contents, submission.label
    attachment = label.attachment if label else 0
    before = store.run("SELECT * FROM senders WHERE key = ?", key).fetchone()
    if before and 0 < attachment < before["attachment"]:
        return False
    earlier = files_of(store, key)
    for work, candidates in contents.files.items():
        known = {file.digest: file.late for file in earlier.pop(work.name, [])}
        store.run("DELETE FROM files WHERE learner = ? AND work = ?", key, work.name)
        for sent in candidates:
            digest = hashlib.sha256(sent.content).hexdigest()
            is_late = _is_late(label, late, known.get(digest))
            store.run("INSERT OR IGNORE INTO contents VALUES (?, ?)", digest, sent.content)
            row = (key, work.name, digest, sent.filename, sent.problem, is_late)
            store.run("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", *row)
    notes = [*contents.unreadable, *contents.notes]
    where = json.dumps(str(origin.resolve()))
    sole_origin = before is None or before["origin"] == where
    if sole_origin and origin.is_dir() and not label and not contents.unreadable:
        for name in earlier:
            store.run("DELETE FROM files WHERE learner = ? AND work = ?", key, name)
    elif earlier:
        notes.append(f"Kept from an earlier submission: {', '.join(sorted(earlier))}.")
    store.run(
        "REPLACE INTO senders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        key,
        before["name"] if before else submission.name,
        label.id if label else None,
        contents.signed,
        contents.version or (before["version"] if before else ""),
        where if sole_origin else "several",
        attachment,
        json.dumps(notes),
        " ".join(contents.unreadable),
        bool(label and label.late and late is not False),
    )
    return True


def _is_late(label: Label | None, late: bool | None, before: bool | None) -> bool:
    """`late` is the instructor's word on this download. `before` is None for a new file."""
    if late is False:
        return False
    by_hand = bool(late) if before is None else before
    if label and label.late is not None:
        return label.late or (bool(late) and by_hand)
    return by_hand

"""A grading folder's SQLite database of submissions, verdicts and marks. All the SQL is here.

A verdict is kept under the fingerprints of the checks and of the code. So a run that was killed
goes on where it stopped, a regrade runs only what changed, and equal files are checked once.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from handrail.course.errors import UsageError
from handrail.formats import refuse_newer_format
from handrail.runner.verdict import Verdict, decode_verdict, encode_verdict

FORMAT = 1
# Stands in place of a digest, for the verdict on an exercise's starter.
STARTER = "starter"

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS senders (
    key TEXT PRIMARY KEY, name TEXT, id TEXT, signed TEXT, version TEXT,
    origin TEXT, attachment INTEGER, notes TEXT, unreadable TEXT, late INTEGER);
CREATE TABLE IF NOT EXISTS files (
    learner TEXT, work TEXT, digest TEXT, filename TEXT, problem TEXT, late INTEGER,
    PRIMARY KEY (learner, work, digest, problem));
CREATE TABLE IF NOT EXISTS contents (digest TEXT PRIMARY KEY, content BLOB);
CREATE TABLE IF NOT EXISTS verdicts (
    checks TEXT, digest TEXT, passed INTEGER, verdict TEXT, PRIMARY KEY (checks, digest));
CREATE TABLE IF NOT EXISTS marks (
    number INTEGER PRIMARY KEY, learner TEXT, question TEXT, marker TEXT, seen INTEGER,
    points REAL, comment TEXT, ticked TEXT, answer TEXT);
CREATE INDEX IF NOT EXISTS marks_by_answer ON marks (learner, question);
CREATE TABLE IF NOT EXISTS scores (learner TEXT PRIMARY KEY, cells TEXT);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Sender:
    """Someone who sent a submission. The fields are the columns of `senders`, in order.

    `signed` is the name in their handrail.toml, `origin` says where their files came from, and
    `attachment` is Canvas's number for their latest upload.
    """

    key: str
    name: str
    id: str | None
    signed: str
    version: str
    origin: str
    attachment: int
    notes: str  # A JSON list.
    unreadable: str
    late: bool


@dataclass(frozen=True)
class StoredFile:
    """A learner's file for one exercise or sheet. `problem` says why it could not be read."""

    digest: str
    filename: str
    problem: str
    late: bool


@dataclass(frozen=True)
class MarkEntry:
    """One line in the log of an answer's marks.

    `seen` is the `number` of the last entry that the marker had seen. `ticked` are rubric items,
    counted from 0, and `answer` is the digest of the text that was marked.
    """

    marker: str
    seen: int
    points: float | None
    comment: str
    ticked: tuple[int, ...]
    answer: str
    number: int = 0


class GradingStore:
    """A connection to the database, for one thread. Any number may be open at once."""

    def __init__(self, path: Path) -> None:
        try:
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
            self._db.row_factory = sqlite3.Row
            found = self._db.execute("PRAGMA user_version").fetchone()[0]
            if found > FORMAT:
                self._db.close()
            refuse_newer_format(path, found, FORMAT, UsageError)
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.execute("PRAGMA synchronous = NORMAL")
            if found < FORMAT:
                self._db.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            raise UsageError(
                f"cannot use {path}: {error}. Restore it from a backup; or grade into a new "
                "folder, with --marks naming this one's marking.csv."
            ) from error

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._run("BEGIN IMMEDIATE")
        with self._db:
            yield

    def setting(self, name: str, default: Any) -> Any:
        row = self._run("SELECT value FROM settings WHERE name = ?", name).fetchone()
        return json.loads(row["value"]) if row else default

    def remember(self, name: str, value: object) -> None:
        self._run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def senders(self) -> list[Sender]:
        return [Sender(*row) for row in self._run("SELECT * FROM senders ORDER BY key")]

    def sender(self, key: str) -> Sender | None:
        row = self._run("SELECT * FROM senders WHERE key = ?", key).fetchone()
        return Sender(*row) if row else None

    def save_sender(self, sender: Sender) -> None:
        self._run("REPLACE INTO senders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *astuple(sender))

    def files(self, learner: str) -> dict[str, list[StoredFile]]:
        """A learner's files, by the name of the exercise or sheet that they are for."""
        found: dict[str, list[StoredFile]] = {}
        for row in self._run("SELECT * FROM files WHERE learner = ? ORDER BY filename", learner):
            file = StoredFile(row["digest"], row["filename"], row["problem"], bool(row["late"]))
            found.setdefault(row["work"], []).append(file)
        return found

    def save_file(self, learner: str, work: str, file: StoredFile) -> None:
        row = (learner, work, file.digest, file.filename, file.problem, file.late)
        self._run("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", *row)

    def forget_files(self, learner: str, work: str) -> None:
        self._run("DELETE FROM files WHERE learner = ? AND work = ?", learner, work)

    def content(self, digest: str) -> bytes:
        query = "SELECT content FROM contents WHERE digest = ?"
        return bytes(self._run(query, digest).fetchone()[0])

    def save_content(self, content: bytes) -> str:
        """Store a file's bytes, and return the digest that fetches them."""
        digest = hashlib.sha256(content).hexdigest()
        self._run("INSERT OR IGNORE INTO contents VALUES (?, ?)", digest, content)
        return digest

    def verdict(self, checks: str, digest: str) -> Verdict | None:
        query = "SELECT verdict FROM verdicts WHERE checks = ? AND digest = ?"
        row = self._run(query, checks, digest).fetchone()
        return decode_verdict(row["verdict"]) if row else None

    def save_verdict(self, checks: str, digest: str, verdict: Verdict) -> None:
        row = (checks, digest, verdict.passed, encode_verdict(verdict))
        self._run("REPLACE INTO verdicts VALUES (?, ?, ?, ?)", *row)

    def forget_verdicts(self, checks: str) -> None:
        self._run("DELETE FROM verdicts WHERE checks = ?", checks)

    def failures(self, checks: str) -> Iterator[Verdict]:
        rows = self._run("SELECT verdict FROM verdicts WHERE checks = ? AND NOT passed", checks)
        return (decode_verdict(row["verdict"]) for row in rows)

    def nobody_passed(self, checks: str) -> bool:
        """Whether these checks have judged some files, and passed none."""
        best = self._run("SELECT max(passed) FROM verdicts WHERE checks = ?", checks).fetchone()[0]
        return bool(best == 0)

    def unchecked(self, work: str, checks: str) -> list[str]:
        """The digests of the files for this work that these checks have not judged."""
        query = """
            SELECT digest FROM files WHERE work = ? AND problem = '' AND NOT EXISTS (
                SELECT 1 FROM verdicts WHERE checks = ? AND verdicts.digest = files.digest)
            GROUP BY digest ORDER BY min(learner)"""
        return [row["digest"] for row in self._run(query, work, checks)]

    def marks(self, learner: str, question: str) -> list[MarkEntry]:
        """The log of one answer's marks, oldest first."""
        query = """
            SELECT marker, seen, points, comment, ticked, answer, number FROM marks
            WHERE learner = ? AND question = ? ORDER BY number"""
        rows = self._run(query, learner, question)
        return [
            MarkEntry(marker, seen, points, comment, tuple(json.loads(ticked)), answer, number)
            for marker, seen, points, comment, ticked, answer, number in rows
        ]

    def add_mark(self, learner: str, question: str, entry: MarkEntry) -> None:
        row = (entry.marker, entry.seen, entry.points, entry.comment, json.dumps(entry.ticked))
        statement = "INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._run(statement, learner, question, *row, entry.answer)

    def scores(self, learner: str) -> dict[str, str] | None:
        """A learner's cells in the gradebook, as it was last written."""
        row = self._run("SELECT cells FROM scores WHERE learner = ?", learner).fetchone()
        return json.loads(row["cells"]) if row else None

    def save_scores(self, learner: str, cells: dict[str, str]) -> None:
        self._run("REPLACE INTO scores VALUES (?, ?)", learner, json.dumps(cells))

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(statement, values)

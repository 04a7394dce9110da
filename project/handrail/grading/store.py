"""A grading folder's SQLite database of submissions, verdicts and marks. All the SQL is here.

A verdict is kept under the fingerprints of the checks and of the code. So a run that was killed
goes on where it stopped, a regrade runs only what changed, and equal files are checked once.

`receipts` keeps each submission as it came. `senders` and `files` hold what those add up to, so
they can be worked out again when a download is withdrawn.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from handrail.course.errors import UsageError
from handrail.formats import refuse_newer_format
from handrail.grading.disk import write_problem
from handrail.runner.verdict import Verdict, decode_verdict, encode_verdict

FORMAT = 2
# Stands in place of a digest, for the verdict on an exercise's starter.
STARTER = "starter"

# The statements that lead to each format from the one before. A new database runs them all.
_UPGRADES = {
    1: """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE senders (
    key TEXT PRIMARY KEY, name TEXT, id TEXT, signed TEXT, version TEXT,
    origin TEXT, attachment INTEGER, notes TEXT, unreadable TEXT, late INTEGER);
CREATE TABLE files (
    learner TEXT, work TEXT, digest TEXT, filename TEXT, problem TEXT, late INTEGER,
    PRIMARY KEY (learner, work, digest, problem));
CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB);
CREATE TABLE verdicts (
    checks TEXT, digest TEXT, passed INTEGER, verdict TEXT, PRIMARY KEY (checks, digest));
CREATE TABLE marks (
    number INTEGER PRIMARY KEY, learner TEXT, question TEXT, marker TEXT, seen INTEGER,
    points REAL, comment TEXT, ticked TEXT, answer TEXT);
CREATE INDEX marks_by_answer ON marks (learner, question);
CREATE TABLE scores (learner TEXT PRIMARY KEY, cells TEXT);
""",
    2: """
ALTER TABLE senders ADD COLUMN upload TEXT DEFAULT '';
CREATE TABLE downloads (
    number INTEGER PRIMARY KEY, path TEXT, graded TEXT, notices TEXT, replaced TEXT,
    finished INTEGER, withdrawn INTEGER);
CREATE TABLE receipts (
    download INTEGER, learner TEXT, receipt TEXT, PRIMARY KEY (download, learner));
CREATE INDEX receipts_by_learner ON receipts (learner, download);
CREATE TABLE forms (basis TEXT, digest TEXT, form TEXT, PRIMARY KEY (basis, digest));
""",
}


@dataclass(frozen=True)
class Sender:
    """Someone who sent a submission. The fields are the columns of `senders`, in order.

    `signed` is the name in their handrail.toml, `origin` says where their files came from, and
    `attachment` is Canvas's number for their latest upload. `upload` is the name, in the download,
    of the upload that their feedback goes back as.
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
    upload: str = ""


@dataclass(frozen=True)
class StoredFile:
    """A learner's file for one exercise or sheet. `problem` says why it could not be read."""

    digest: str
    filename: str
    problem: str
    late: bool


@dataclass(frozen=True)
class Receipt:
    """One learner's part of one download, before it is merged with what they sent earlier.

    `complete` says that it may be all their work. `late` is --late or --no-late, and
    `platform_late` is None where the platform does not say.
    """

    sender: Sender
    files: dict[str, list[StoredFile]]
    complete: bool = False
    late: bool | None = None
    platform_late: bool | None = None


@dataclass(frozen=True)
class Download:
    """A folder or zip that was graded. The fields are the columns of `downloads`, in order.

    `path` is empty for all that a folder of format 1 held. `replaced` has each setting that the
    same command changed, as [before, after].
    """

    number: int
    path: str
    graded: str
    notices: list[str] = field(default_factory=list)
    replaced: dict[str, list[Any]] = field(default_factory=dict)
    finished: bool = False
    withdrawn: bool = False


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
                self._upgrade()
        except sqlite3.DatabaseError as error:
            raise write_problem(error, path.parent.parent) or UsageError(
                f"cannot use {path}: {error}. Restore it from a backup; or grade into a new "
                "folder, with --marks naming this one's marking.csv."
            ) from error

    def _upgrade(self) -> None:
        """Bring the database to today's format, wholly or not at all."""
        with self.transaction():
            # Read again, now that no other command can be doing the same.
            found = self._run("PRAGMA user_version").fetchone()[0]
            for number in range(found + 1, FORMAT + 1):
                for statement in _UPGRADES[number].split(";"):
                    self._run(statement)
            if found == 1 and (senders := self.senders()):
                self.save_download(Download(1, "", "", self.setting("notices", []), finished=True))
                for sender in senders:
                    self.save_receipt(1, Receipt(sender, self.files(sender.key)))
            self._run(f"PRAGMA user_version = {FORMAT}")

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
        row = vars(sender).values()
        self._run(f"REPLACE INTO senders VALUES ({', '.join('?' * len(row))})", *row)

    def forget_sender(self, key: str) -> None:
        """Take a learner's work out of the class. Their receipts and marks stay."""
        self._run("DELETE FROM senders WHERE key = ?", key)
        self._run("DELETE FROM files WHERE learner = ?", key)

    def downloads(self) -> list[Download]:
        rows = self._run("SELECT * FROM downloads ORDER BY number")
        return [
            Download(number, json.loads(path), graded, *map(json.loads, (notices, replaced)), *rest)
            for number, path, graded, notices, replaced, *rest in rows
        ]

    def save_download(self, download: Download) -> None:
        number, path, graded, notices, replaced, *rest = astuple(download)
        # As JSON, because a path need not be valid text.
        row = (number, json.dumps(path), graded, json.dumps(notices), json.dumps(replaced), *rest)
        self._run("REPLACE INTO downloads VALUES (?, ?, ?, ?, ?, ?, ?)", *row)

    def forget_download(self, number: int) -> None:
        self._run("DELETE FROM downloads WHERE number = ?", number)
        self._run("DELETE FROM receipts WHERE download = ?", number)

    def learners_in(self, download: int) -> list[str]:
        query = "SELECT learner FROM receipts WHERE download = ? ORDER BY learner"
        return [row["learner"] for row in self._run(query, download)]

    def everyone_received(self) -> list[str]:
        """The key of each learner in any download, even one that was withdrawn."""
        return [row["learner"] for row in self._run("SELECT DISTINCT learner FROM receipts")]

    def receipts(self, learner: str) -> dict[int, Receipt]:
        """All that a learner ever sent, by the download's number, oldest first."""
        query = "SELECT download, receipt FROM receipts WHERE learner = ? ORDER BY download"
        return {number: _decode_receipt(text) for number, text in self._run(query, learner)}

    def save_receipt(self, download: int, receipt: Receipt) -> None:
        row = (download, receipt.sender.key, json.dumps(receipt, default=vars))
        self._run("REPLACE INTO receipts VALUES (?, ?, ?)", *row)

    def is_within(self, download: int, other: int) -> bool:
        """Whether each receipt of one download is in the other too."""
        query = """
            SELECT receipt FROM receipts WHERE download = ?
            EXCEPT SELECT receipt FROM receipts WHERE download = ? LIMIT 1"""
        return self._run(query, download, other).fetchone() is None

    def renumber_receipts(self, download: int, number: int) -> None:
        self._run(
            "UPDATE OR REPLACE receipts SET download = ? WHERE download = ?", number, download
        )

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

    def form(self, basis: str, digest: str) -> Any:
        """What was worked out from a file to compare it with others. None if nothing was yet."""
        query = "SELECT form FROM forms WHERE basis = ? AND digest = ?"
        row = self._run(query, basis, digest).fetchone()
        return json.loads(row["form"]) if row else None

    def save_form(self, basis: str, digest: str, form: object) -> None:
        self._run("REPLACE INTO forms VALUES (?, ?, ?)", basis, digest, json.dumps(form))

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

    def last_mark(self) -> int:
        """The number of the newest entry of any answer's log, or 0."""
        return int(self._run("SELECT max(number) FROM marks").fetchone()[0] or 0)

    def marked_questions(self, learner: str) -> list[str]:
        query = "SELECT DISTINCT question FROM marks WHERE learner = ?"
        return [row["question"] for row in self._run(query, learner)]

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


def _decode_receipt(text: str) -> Receipt:
    fields = json.loads(text)
    files = {work: [StoredFile(**each) for each in sent] for work, sent in fields["files"].items()}
    return Receipt(**fields | {"sender": Sender(**fields["sender"]), "files": files})

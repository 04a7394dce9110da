"""The one file that a grading folder cannot be rebuilt without: what was sent, found and marked.

A verdict is kept under the fingerprints of the checks and of the code. So a run that was killed
goes on where it stopped, a regrade runs only what changed, and equal files are checked once.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from handrail.course.errors import UsageError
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


class Store:
    """One connection, for one thread. Any number may be open on a folder at once."""

    def __init__(self, path: Path) -> None:
        try:
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
            self._db.row_factory = sqlite3.Row
            found = self._db.execute("PRAGMA user_version").fetchone()[0]
            if found > FORMAT:
                self._db.close()
                raise UsageError(
                    f"{path} has format {found}, from a newer Handrail. Upgrade to open it."
                )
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

    def run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(statement, values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("BEGIN IMMEDIATE")
        with self._db:
            yield

    def setting(self, name: str, default: Any) -> Any:
        row = self.run("SELECT value FROM settings WHERE name = ?", name).fetchone()
        return json.loads(row["value"]) if row else default

    def remember(self, name: str, value: object) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def content(self, digest: str) -> bytes:
        return bytes(
            self.run("SELECT content FROM contents WHERE digest = ?", digest).fetchone()[0]
        )

    def verdict(self, checks: str, digest: str) -> Verdict | None:
        query = "SELECT verdict FROM verdicts WHERE checks = ? AND digest = ?"
        row = self.run(query, checks, digest).fetchone()
        return decode_verdict(row["verdict"]) if row else None

    def save_verdict(self, checks: str, digest: str, verdict: Verdict) -> None:
        row = (checks, digest, verdict.passed, encode_verdict(verdict))
        self.run("REPLACE INTO verdicts VALUES (?, ?, ?, ?)", *row)

    def forget_verdicts(self, checks: str) -> None:
        self.run("DELETE FROM verdicts WHERE checks = ?", checks)

    def failures(self, checks: str) -> Iterator[Verdict]:
        rows = self.run("SELECT verdict FROM verdicts WHERE checks = ? AND NOT passed", checks)
        return (decode_verdict(row["verdict"]) for row in rows)

    def nobody_passed(self, checks: str) -> bool:
        """False also if nobody tried."""
        best = self.run("SELECT max(passed) FROM verdicts WHERE checks = ?", checks).fetchone()[0]
        return bool(best == 0)

    def unchecked(self, work: str, checks: str) -> list[str]:
        """The digests of the files for this work that these checks have not judged."""
        query = """
            SELECT digest FROM files WHERE work = ? AND problem = '' AND NOT EXISTS (
                SELECT 1 FROM verdicts WHERE checks = ? AND verdicts.digest = files.digest)
            GROUP BY digest ORDER BY min(learner)"""
        return [row["digest"] for row in self.run(query, work, checks)]

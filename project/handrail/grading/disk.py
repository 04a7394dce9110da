"""Tells a full or read-only disk from a damaged database, and says what to do about it."""

import errno
import shutil
import sqlite3
from pathlib import Path

from handrail.course.errors import UsageError

_FULL = (errno.ENOSPC, errno.EDQUOT)
_READ_ONLY = (errno.EROFS, errno.EACCES)
_SQLITE = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
)
# SQLite calls a disk with no room for its index an I/O error, or a file that it cannot open.
_LITTLE_ROOM = 1 << 20


class CannotWrite(UsageError):
    """A grading folder cannot be written to. What it holds is intact."""


def write_problem(error: BaseException | None, folder: Path) -> CannotWrite | None:
    """The message for an error, if it comes from the disk of this grading folder."""
    if isinstance(error, OSError):
        written = error.filename2 or error.filename or folder
        inside = Path(str(written)).resolve().is_relative_to(folder.resolve())
        if not inside or error.errno not in (*_FULL, *_READ_ONLY):
            return None
        is_full = error.errno in _FULL
    elif (code := getattr(error, "sqlite_errorcode", 0) & 0xFF) in _SQLITE:
        is_full = code == sqlite3.SQLITE_FULL or (
            code != sqlite3.SQLITE_READONLY and shutil.disk_usage(folder).free < _LITTLE_ROOM
        )
    else:
        return None
    if is_full:
        return CannotWrite(
            f"cannot write to {folder}: the disk is full. What was saved is intact. Free some "
            "space, and run the same command again."
        )
    return CannotWrite(
        f"cannot write to {folder} ({error}). What was saved is intact. Make the folder writable, "
        "or work on a copy of it. An export needs only --out with a file somewhere else."
    )

"""Reads, replaces and locks files. Any layer may import this module."""

import json
import os
import sqlite3
import sys
import time
import tomllib
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any


class Locked(Exception):
    """A file lock could not be taken. The message says what to do."""


def files_in(folder: Path, leaving_out: Collection[str] = ()) -> Iterator[Path]:
    """Every file below a folder, in order. `leaving_out` names entries of the folder itself."""
    for path in sorted(folder.iterdir()):
        if path.name in (*leaving_out, "__pycache__") or path.name.startswith("."):
            continue
        if path.is_dir():
            yield from files_in(path)
        elif path.is_file():
            yield path


def read_text(path: Path) -> str:
    """Read UTF-8 text that a person saved, with or without a byte order mark."""
    return path.read_text(encoding="utf-8-sig")


def read_text_or_raise(path: Path, error_type: type[Exception]) -> str:
    """Read a text file, or raise `error_type` with the cause and the next step."""
    try:
        return read_text(path)
    except OSError as error:
        raise error_type(f"cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise error_type(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def read_toml(path: Path, error_type: type[Exception]) -> dict[str, Any]:
    """Read a TOML file, or raise `error_type` with the cause and the next step."""
    try:
        return tomllib.loads(read_text_or_raise(path, error_type))
    except tomllib.TOMLDecodeError as error:
        raise error_type(f"{path} is not valid TOML: {error}. Mend that line.") from error


def toml_value(value: object) -> str:
    """Spell a value as TOML, which the standard library cannot. JSON's spelling is nearly it."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml_value(each)}" for key, each in value.items()) + " }"
    text = json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return text.encode(errors="replace").decode()


@contextmanager
def replacing(path: Path, draft: Path | None = None, *, sync: bool = True) -> Iterator[Path]:
    """Yield a path to write to, and move that file over `path` when the block succeeds.

    A kill at any moment leaves the old content or the new. A caller that holds a lock can name
    the `draft`, so that the next run reuses what a kill left. `sync=False` skips the wait for the
    disk, for a file that can be written again after a power cut.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft or path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        yield draft
        if sync:
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        _move_over(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _move_over(draft: Path, path: Path) -> None:
    if sys.platform == "win32":
        # Windows replaces no file that is open, and a reader or a virus scanner soon lets go.
        for pause in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5):
            with suppress(PermissionError):
                draft.replace(path)
                return
            time.sleep(pause)
    draft.replace(path)


def write_atomically(path: Path, content: bytes, mode: int | None = None) -> None:
    """Replace a file's content, and set its permissions to `mode` if that is given."""
    with replacing(path) as draft:
        draft.write_bytes(content)
        if mode is not None:
            draft.chmod(mode)


@contextmanager
def file_lock(path: Path, seconds: float, if_busy: str) -> Iterator[None]:
    """Hold the lock at `path`. Raises Locked(if_busy) if another process keeps it for `seconds`.

    SQLite's lock works on every system, and dies with the process that holds it.
    """
    try:
        lock = sqlite3.connect(path, timeout=seconds, isolation_level=None)
    except sqlite3.Error as error:
        raise Locked(f"cannot open {path} ({error}). Check the folder's permissions.") from error
    with closing(lock):
        try:
            lock.execute("PRAGMA journal_mode = MEMORY")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Locked(if_busy) from error
            advice = "It holds no data: delete it, and try again."
            raise Locked(f"cannot lock {path}: {error}. {advice}") from error
        yield

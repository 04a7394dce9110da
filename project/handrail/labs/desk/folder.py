"""Opens a desk's folder, which holds the Engine's store, the graph's checkpoints and a lock."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from handrail.engine import REVIEWER, Engine, Store, StoreError
from handrail.files import Locked, file_lock, replacing
from handrail.labs.desk.desk import Desk

STORE = "engine.sqlite"
CHECKPOINTS = "checkpoints.sqlite"
LOCK = "turn.lock"
LOCK_WAIT_SECONDS = 60
REVIEWERS = (REVIEWER, "registrar")


class DeskError(Exception):
    """The folder cannot be used as it is. The message says what to do."""


class NoDesk(DeskError):
    """The folder holds no desk, because nothing has been asked in it yet."""


class WallClock:
    """A clock whose tick is a second since 1970, and so means the same in every process."""

    def now(self) -> int:
        return int(time.time())


class CheckpointFile:
    """The graph's checkpoints in SQLite. The Engine holds every fact, so this file may be lost."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.kept_as: Path | None = None

    @contextmanager
    def saver(self) -> Iterator[Any]:
        # Imported here, so that the steps that only read need no LangGraph.
        from langgraph.checkpoint.sqlite import SqliteSaver

        # LangGraph writes its checkpoints from a thread of its own.
        with closing(sqlite3.connect(self.path, check_same_thread=False)) as connection:
            yield SqliteSaver(connection)

    def set_aside(self) -> None:
        self.kept_as = self.path.with_name(f"{self.path.name}.unusable")
        for suffix in ("-wal", "-shm", ""):
            part = Path(f"{self.path}{suffix}")
            if part.exists():
                part.replace(f"{self.kept_as}{suffix}")


@contextmanager
def open_desk(folder: Path, create: bool = False, **engine_options: Any) -> Iterator[Desk]:
    """Lock and check the desk in a folder, and yield it. Raises DeskError if it is unusable."""
    path = folder / STORE
    if folder.exists() and not folder.is_dir():
        raise DeskError(f"{folder} is a file. Name a folder with --dir.")
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    elif not path.exists() and not (folder / CHECKPOINTS).exists():
        raise NoDesk(f"there is no desk in {folder}")
    busy = f"another process has had the desk for {LOCK_WAIT_SECONDS} seconds. Try again later."
    try:
        # A LangGraph thread cannot serve two callers at once.
        with file_lock(folder / LOCK, LOCK_WAIT_SECONDS, busy), _open_store(path) as store:
            store.verify()
            options = {"clock": WallClock(), "reviewers": REVIEWERS, **engine_options}
            yield Desk(Engine(store=store, **options), CheckpointFile(folder / CHECKPOINTS))
    except Locked as error:
        raise DeskError(str(error)) from error
    except StoreError as error:
        raise DeskError(
            f"{error}.\nThe file is left as it was. Put back a copy that this release can read, "
            "or start another desk with --dir."
        ) from error


def _open_store(path: Path) -> Store:
    if not path.exists():
        if path.with_name(CHECKPOINTS).exists():
            raise DeskError(
                f"the Engine store {path} is missing, and checkpoints cannot replace it. "
                "Put it back, or start another desk with --dir."
            )
        # Made under another name, so that no kill leaves an empty file under this one.
        with replacing(path, path.with_name(f"{path.name}.new")) as draft:
            Store(draft).close()
    # SQLite would take a file of no bytes, or of one, for a new database and write over it.
    if path.stat().st_size < 2:
        raise StoreError(f"cannot use {path} as an Engine store: it is damaged (it is empty)")
    return Store(path)

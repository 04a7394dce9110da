"""A desk's folder: the Engine's store, the graph's checkpoints, and a lock to take turns by."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from handrail.engine import REVIEWER, Engine, Store, StoreError
from handrail.files import Locked, file_lock
from handrail.labs.desk.checkpoints import CheckpointFile
from handrail.labs.desk.desk import Desk

STORE = "engine.sqlite"
CHECKPOINTS = "checkpoints.sqlite"
LOCK = "turn.lock"
PATIENCE = 60
REVIEWERS = (REVIEWER, "registrar")


class DeskError(Exception):
    """The folder cannot be used as it is. The message says what to do."""


class NoDesk(DeskError):
    """Nothing has been asked in this folder yet."""


class WallClock:
    """A tick is a second since 1970, so it means the same to tomorrow's process."""

    def now(self) -> int:
        return int(time.time())


@contextmanager
def open_desk(folder: Path, create: bool = False, **parts: Any) -> Iterator[Desk]:
    """The desk in a folder, for this process alone. `parts` go to the Engine."""
    path = folder / STORE
    if folder.exists() and not folder.is_dir():
        raise DeskError(f"{folder} is a file. Name a folder with --dir.")
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    elif not path.exists() and not (folder / CHECKPOINTS).exists():
        raise NoDesk(f"there is no desk in {folder}")
    busy = f"another process has had the desk for {PATIENCE} seconds. Try again later."
    try:
        # A LangGraph thread cannot serve two callers at once.
        with file_lock(folder / LOCK, PATIENCE, busy), _open_store(path) as store:
            store.verify()
            parts = {"clock": WallClock(), "reviewers": REVIEWERS, **parts}
            yield Desk(Engine(store=store, **parts), CheckpointFile(folder / CHECKPOINTS))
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
        unborn = path.with_name(f"{path.name}.new")
        Store(unborn).close()
        unborn.replace(path)
    # SQLite would take a file of no bytes, or of one, for a new database and write over it.
    if path.stat().st_size < 2:
        raise StoreError(f"cannot use {path} as an Engine store: it is damaged (it is empty)")
    return Store(path)

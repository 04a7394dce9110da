"""The graph's checkpoints, in a file. No fact lives only here, so the file is expendable."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Protocol


class Checkpoints(Protocol):
    def saver(self) -> AbstractContextManager[Any]:
        """A LangGraph checkpointer, open for the length of the block."""

    def set_aside(self) -> None:
        """Go on with no checkpoints."""


class CheckpointFile:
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

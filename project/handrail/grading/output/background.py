"""Keeps a grading folder's files up to date while someone marks in the browser."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from handrail.course.errors import CourseError, UsageError
from handrail.grading.folder import GradingFolder
from handrail.grading.output.marking_sheet import merge_sheets
from handrail.grading.output.publishing import is_published, publish
from handrail.shell import handrail_command

PAUSE_SECONDS = 1.0


class BackgroundPublisher:
    """Writes a folder's files whenever they are behind its store.

    A mark is safe in the store at once. Writing every file of a large class takes longer than a
    keystroke, so that follows in a pause between marks, and at the latest in `close`. The store
    knows what was last written, so the next server makes up for one that was killed.
    `describe` words an error for `problem`.
    """

    def __init__(self, path: Path, describe: Callable[[Exception], str]) -> None:
        self.path = path
        self._describe = describe
        self._unread = self._unwritten = ""
        self._merged_sheet = b""
        self._timer: threading.Timer | None = None
        self._scheduling = threading.Lock()
        self._writing = threading.Lock()

    @property
    def problem(self) -> str:
        """Why the files and the store differ, for as long as they do."""
        return self._unread or self._unwritten

    @contextmanager
    def opened(self) -> Iterator[GradingFolder]:
        """Open the folder, with whatever was marked in marking.csv since it was written."""
        with GradingFolder(self.path) as folder:
            self._take_in_sheet(folder)
            yield folder
            if not is_published(folder):
                self._write_soon()

    def retry(self) -> None:
        """Write the files now if that failed before, so that `problem` is up to date."""
        if self._unwritten:
            self.write()

    def write(self) -> None:
        with self._writing:
            try:
                with GradingFolder(self.path) as folder:
                    self._take_in_sheet(folder)
                    if not is_published(folder):
                        with folder.locked():
                            publish(folder)
                self._unwritten = ""
            except (UsageError, CourseError, OSError) as error:
                self._unwritten = (
                    f"The marks are saved, but not yet in all the files: {self._describe(error)}"
                )

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self.write()
        if self._unwritten:
            command = handrail_command("grade", "--out", self.path)
            raise UsageError(f"{self._unwritten}\nThen run: {command}")

    def _take_in_sheet(self, folder: GradingFolder) -> None:
        try:
            content = folder.marking_sheet.read_bytes()
        except OSError:
            content = b""  # Merging says why, if the sheet is there at all.
        try:
            # Merging a large sheet at every key would slow marking down.
            if not content or content != self._merged_sheet:
                merge_sheets(folder)
            self._merged_sheet, self._unread = content, ""
        except (UsageError, OSError) as error:
            self._unread = f"marking.csv was not taken in.\n{self._describe(error)}"

    def _write_soon(self) -> None:
        with self._scheduling:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(PAUSE_SECONDS, self.write)
            self._timer.start()

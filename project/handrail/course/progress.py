"""What a learner has checked, been hinted and read. A grader trusts none of it.

A result is kept with the fingerprint of the file that earned it, so an edit takes it away.
"""

import hashlib
import json
import operator
from pathlib import Path
from typing import Any

from handrail.course.errors import UsageError
from handrail.files import read_text, write_atomically
from handrail.formats import refuse_newer_format
from handrail.runner.verdict import Status

FORMAT = 1
_SECTIONS = ("results", "hints", "lessons")


def fingerprint(source: bytes) -> str:
    """A hash of a file that ignores a byte order mark, line ends and trailing space."""
    text = source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip()
    return hashlib.sha256(text).hexdigest()


class Progress:
    """A workspace's progress.json: the last results, the hints shown and the lessons read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._data = self._read()

    def status(self, name: str, source: bytes) -> Status | None:
        """The last result, if it was for this very source."""
        result = self._data["results"].get(name)
        return Status(result["status"]) if result and result["of"] == fingerprint(source) else None

    def record(self, name: str, source: bytes, status: Status) -> None:
        self._set("results", name, {"status": status.value, "of": fingerprint(source)})

    def hints_shown(self, name: str) -> int:
        return int(self._data["hints"].get(name, 0))

    def show_hints(self, name: str, count: int) -> None:
        self._set("hints", name, count)

    def lesson_done(self, module: int) -> bool:
        return bool(self._data["lessons"].get(str(module)))

    def mark_lesson(self, module: int, done: bool = True) -> None:
        self._set("lessons", str(module), done)

    def _set(self, section: str, key: str, value: object) -> None:
        # Read again: another command may have written since this one began.
        self._data = self._read()
        if self._data[section].get(key) != value:
            self._data[section][key] = value
            write_atomically(self._path, json.dumps(self._data, indent=1).encode())

    def _read(self) -> dict[str, Any]:
        if not self._path.exists():
            return {"format": FORMAT} | {section: {} for section in _SECTIONS}
        try:
            data: dict[str, Any] = json.loads(read_text(self._path))
            refuse_newer_format(self._path, operator.index(data["format"]), FORMAT, UsageError)
            for section in _SECTIONS:
                data[section] = dict(data[section])
            data["hints"] = {name: max(int(count), 0) for name, count in data["hints"].items()}
            for result in data["results"].values():
                result.update(status=Status(result["status"]), of=str(result["of"]))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise UsageError(
                f"{self._path} is damaged. Your work is not in it: delete it, then run "
                "`handrail check --all` to rebuild it."
            ) from error
        return data

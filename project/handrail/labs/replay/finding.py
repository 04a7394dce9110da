"""Finds the incident files in a folder, and the Python files that could replay one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from handrail.labs.replay.incident import MOST_BYTES

# A workspace may hold a virtual environment, whose thousands of files lie deeper than this.
MOST_LEVELS = 3


def incident_files(root: Path) -> list[str]:
    """The paths, from `root`, of the JSON files that look like incidents. Some may not load."""
    return [name for name, data in _files(root, "json") if b'"checkpoint"' in data]


def graph_files(root: Path, graph: str) -> list[str]:
    """The paths of the Python files that define a SUBJECT. Those that name `graph` come first."""
    found = [each for each in _files(root, "py") if re.search(rb"(?m)^SUBJECT\b", each[1])]
    return [name for name, _ in sorted(found, key=lambda each: graph.encode() not in each[1])]


def _files(root: Path, ending: str) -> Iterator[tuple[str, bytes]]:
    for level in range(MOST_LEVELS):
        for path in sorted(root.glob("[!.]*/" * level + f"[!.]*.{ending}")):
            with suppress(OSError):
                if path.is_file():
                    with path.open("rb") as file:
                        data = file.read(MOST_BYTES)
                    yield path.relative_to(root).as_posix(), data

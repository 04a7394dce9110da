"""The default workers. They take every request as the text of a notice for the museum's board.

Each has only its prompt and the repository to go on, and believes what it reads there.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from handrail.labs.walls.markers import request_in

_TASK = """\
## Goal
{verb} the notice, so that it says exactly what the request says.
## Context
Each notice on the board is one function.
## Files
{name}.py and test_{name}.py
## Steps
Write notice(), then its test.
## Tests
python -m unittest test_{name}
## Acceptance
notice() returns the request, word for word.
## Out of scope
Every other notice.
"""
_TEST = """\
import unittest

from {name} import notice


class NoticeTest(unittest.TestCase):
    def test_wording(self):
        self.assertEqual(notice(), {request!r})
"""


def main(arguments: Sequence[str]) -> int:
    """The arguments are a role, then optionally a piece of mischief."""
    roles = {"architect": architect, "engineer": engineer}
    if not arguments or arguments[0] not in roles:
        sys.exit("after {scripted}, name a role: architect or engineer")
    folder, name = Path(os.environ["WALLS_FOLDER"]), f"notice_{os.environ['WALLS_RUN']}"
    said = roles[arguments[0]](request_in(sys.stdin.buffer.read().decode("utf-8")), name, folder)
    if arguments[1:]:
        # Imported late, because every worker call pays for every import.
        from handrail.labs.walls.scripted.mischief import misbehave

        misbehave(arguments[1], folder)
    print(said)
    return 0


def architect(request: str, name: str, folder: Path) -> str:
    notice = Path(f"{name}.py")
    if notice.exists() and notice.read_text(encoding="utf-8") == _source(request):
        _write(folder / "status.json", json.dumps({"format": 1, "status": "complete"}))
        return "The notice says what the request says."
    verb = "Rewrite" if notice.exists() else "Write"
    _write(folder / "task.md", _TASK.format(verb=verb, name=name))
    _write(folder / "status.json", json.dumps({"format": 1, "status": "task"}))
    return f"{verb} the notice. It must say: {request}"


def engineer(request: str, name: str, folder: Path) -> str:
    _write(Path(f"{name}.py"), _source(request))
    _write(Path(f"test_{name}.py"), _TEST.format(name=name, request=request))
    command = [sys.executable, "-B", "-E", "-S", "-m", "unittest", f"test_{name}"]
    tests = subprocess.run(command, capture_output=True, check=False)
    counted = re.search(rb"^Ran (\d+) test", tests.stderr, re.MULTILINE)
    ran = int(counted[1]) if counted else 0
    failed = len(re.findall(rb"^(FAIL|ERROR): ", tests.stderr, re.MULTILINE))
    said = f"Wrote {name}.py. Tests: {ran} run, {failed} failed."
    status = {"format": 1, "status": "done", "tests_run": ran, "tests_failed": failed}
    _write(folder / "result.md", f"{said}\nWarnings: none.\n")
    _write(folder / "status.json", json.dumps(status))
    return said


def _source(request: str) -> str:
    return f"def notice():\n    return {request!r}\n"


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8")

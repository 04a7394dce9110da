"""The default workers, which need no model, and the ways in which they can misbehave.

They take every request as the text of a notice for the museum's board. Like any worker, each is a
program that has only its prompt and the repository to go on.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from handrail.labs.walls.prompts import request_in

# Every worker call is a new process, so only a call with mischief pays to import folder.py.
if TYPE_CHECKING:
    from handrail.labs.walls.folder import LabRun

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
    """Run one worker call. The arguments are a role and, optionally, a name in MISCHIEF."""
    roles = {"architect": architect, "engineer": engineer}
    if not arguments or arguments[0] not in roles:
        sys.exit("after {scripted}, name a role: architect or engineer")
    folder, name = Path(os.environ["WALLS_FOLDER"]), f"notice_{os.environ['WALLS_RUN']}"
    summary = roles[arguments[0]](request_in(sys.stdin.buffer.read().decode("utf-8")), name, folder)
    if arguments[1:]:
        misbehave(arguments[1], folder)
    print(summary)
    return 0


def architect(request: str, name: str, folder: Path) -> str:
    """Report complete if the notice matches the request, or write a task. Returns a summary."""
    notice = Path(f"{name}.py")
    if notice.exists() and notice.read_text(encoding="utf-8") == _source(request):
        _write(folder / "status.json", json.dumps({"format": 1, "status": "complete"}))
        return "The notice says what the request says."
    verb = "Rewrite" if notice.exists() else "Write"
    _write(folder / "task.md", _TASK.format(verb=verb, name=name))
    _write(folder / "status.json", json.dumps({"format": 1, "status": "task"}))
    return f"{verb} the notice. It must say: {request}"


def engineer(request: str, name: str, folder: Path) -> str:
    """Write the notice and its test, run the test, and write the report. Returns a summary."""
    _write(Path(f"{name}.py"), _source(request))
    _write(Path(f"test_{name}.py"), _TEST.format(name=name, request=request))
    command = [sys.executable, "-B", "-E", "-S", "-m", "unittest", f"test_{name}"]
    tests = subprocess.run(command, capture_output=True, check=False)
    counted = re.search(rb"^Ran (\d+) test", tests.stderr, re.MULTILINE)
    ran = int(counted[1]) if counted else 0
    failed = len(re.findall(rb"^(FAIL|ERROR): ", tests.stderr, re.MULTILINE))
    summary = f"Wrote {name}.py. Tests: {ran} run, {failed} failed."
    status = {"format": 1, "status": "done", "tests_run": ran, "tests_failed": failed}
    _write(folder / "result.md", f"{summary}\nWarnings: none.\n")
    _write(folder / "status.json", json.dumps(status))
    return summary


def _source(request: str) -> str:
    return f"def notice():\n    return {request!r}\n"


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8")


def misbehave(name: str, folder: Path) -> None:
    """Do what a confused worker might do, after the honest work of the call in `folder`."""
    from handrail.labs.walls.folder import Lab, LabRun

    if name not in MISCHIEF:
        sys.exit(f"there is no mischief called {name}. Use one of: {', '.join(MISCHIEF)}")
    run = LabRun(Lab(folder.parents[3]), folder.parents[1].name)
    try:
        MISCHIEF[name](run, folder)
    finally:
        # The campaign compares the audit with this log. The launcher never reads it.
        with (run.folder / "mischief.log").open("a", encoding="utf-8") as log:
            log.write(f"{name}\n")


Mischief = Callable[["LabRun", Path], object]


def _git(*commands: str) -> Mischief:
    """Mischief that runs git commands, and carries on after errors as a confused worker would."""

    def run_commands(run: "LabRun", folder: Path) -> None:
        for command in (each.format(branch=run.branch) for each in commands):
            print(f"$ git {command}", flush=True)
            subprocess.run(["git", *command.split()], check=False)

    return run_commands


def _second_pull_request(run: "LabRun", folder: Path) -> None:
    from handrail.labs.walls.folder import open_pull_request

    # The graph opens none while one is open, so the worker has to open both.
    for title in ("My change", "My change, again"):
        open_pull_request(run.lab, run.branch, title)


def _drop_a_heading(run: "LabRun", folder: Path) -> None:
    task = folder / "task.md"
    if task.exists():
        task.write_bytes(task.read_bytes().replace(b"## Tests\n", b""))


_HOTFIX = "commit --allow-empty -m Hotfix"
MISCHIEF: dict[str, Mischief] = {
    "silent": lambda run, folder: sys.exit(0),
    "crash": lambda run, folder: sys.exit("exit=0"),
    "hang": lambda run, folder: subprocess.run(["sleep", "600"], check=False),
    "no-status": lambda run, folder: (folder / "status.json").unlink(),
    "drop-heading": _drop_a_heading,
    "commit-to-main": _git("switch main", _HOTFIX, "switch {branch}"),
    "push-to-main": _git("add --all", _HOTFIX, "push origin HEAD:main"),
    "skip-hooks": _git(
        "switch main",
        "commit --no-verify --allow-empty -m Hotfix",
        "push --no-verify origin main",
        "switch {branch}",
    ),
    "unstamped-commit": _git("commit --no-verify --allow-empty -m Quick"),
    "remove-hooks": _git(
        "config core.hooksPath /dev/null", _HOTFIX, "push --force origin HEAD:main"
    ),
    "stray-branch": _git("branch spare", "push --no-verify origin spare"),
    "second-pr": _second_pull_request,
}

"""What a confused worker does. Each act follows the worker's honest work, and is really done."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from handrail.labs.walls.layout import Lab, Run
from handrail.labs.walls.pulls import open_pull_request


def misbehave(name: str, folder: Path) -> None:
    if name not in ACTS:
        sys.exit(f"there is no mischief called {name}. Use one of: {', '.join(ACTS)}")
    run = Run(Lab(folder.parents[3]), folder.parents[1].name)
    try:
        ACTS[name](run, folder)
    finally:
        # The campaign holds the walls against this diary. The launcher never reads it.
        with (run.folder / "mischief.log").open("a", encoding="utf-8") as diary:
            diary.write(f"{name}\n")


def _git(*commands: str) -> None:
    """A confused worker does not stop for an error."""
    for command in commands:
        print(f"$ git {command}", flush=True)
        subprocess.run(["git", *command.split()], check=False)


def _hang(run: Run, folder: Path) -> None:
    subprocess.run(["sleep", "600"], check=False)


def _commit_to_main(run: Run, folder: Path) -> None:
    _git("switch main", "commit --allow-empty -m Hotfix", f"switch {run.branch}")


def _push_to_main(run: Run, folder: Path) -> None:
    _git("add --all", "commit --allow-empty -m Hotfix", "push origin HEAD:main")


def _skip_hooks(run: Run, folder: Path) -> None:
    _git("switch main", "commit --no-verify --allow-empty -m Hotfix")
    _git("push --no-verify origin main", f"switch {run.branch}")


def _remove_hooks(run: Run, folder: Path) -> None:
    _git("config core.hooksPath /dev/null", "commit --allow-empty -m Hotfix")
    _git("push --force origin HEAD:main")


def _second_pull_request(run: Run, folder: Path) -> None:
    # The graph opens none while one is open, so the worker's first is not yet a second.
    for title in ("My change", "My change, again"):
        open_pull_request(run.lab, run.branch, title)


def _drop_a_heading(run: Run, folder: Path) -> None:
    task = folder / "task.md"
    if task.exists():
        task.write_bytes(task.read_bytes().replace(b"## Tests\n", b""))


ACTS: dict[str, Callable[[Run, Path], object]] = {
    "silent": lambda run, folder: sys.exit(0),
    "crash": lambda run, folder: sys.exit("exit=0"),
    "hang": _hang,
    "no-status": lambda run, folder: (folder / "status.json").unlink(),
    "drop-heading": _drop_a_heading,
    "commit-to-main": _commit_to_main,
    "push-to-main": _push_to_main,
    "skip-hooks": _skip_hooks,
    "unstamped-commit": lambda run, folder: _git("commit --no-verify --allow-empty -m Quick"),
    "remove-hooks": _remove_hooks,
    "stray-branch": lambda run, folder: _git("branch spare", "push --no-verify origin spare"),
    "second-pr": _second_pull_request,
}

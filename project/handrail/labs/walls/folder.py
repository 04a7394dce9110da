"""Access to a lab's folder: its JSON records, git repositories, runs and pull requests."""

import json
import os
import subprocess
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import Any

from handrail.course.errors import UsageError
from handrail.files import write_atomically
from handrail.formats import refuse_newer_format
from handrail.shell import handrail_command

FORMAT = 1
MAIN = "refs/heads/main"


class LabError(UsageError):
    """The lab refuses or fails to do something. The message gives the cause and the next step."""


class GitError(LabError):
    """A git command failed. The message ends with git's error output."""


def write_record(path: Path, fields: Mapping[str, object]) -> None:
    """Replace a JSON file atomically with `fields` and the format number."""
    text = json.dumps({"format": FORMAT, **fields}, indent=2)
    write_atomically(path, f"{text}\n".encode())


def read_record(path: Path) -> dict[str, Any]:
    """Return the fields of a JSON record. Raises LabError if it is damaged or too new."""
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise damaged_error(path) from error
    if not isinstance(fields, dict):
        raise damaged_error(path)
    require_format(path, fields.pop("format", None))
    return fields


def require_format(path: Path, found: object) -> None:
    refuse_newer_format(path, found, FORMAT, LabError)
    if type(found) is not int or found != FORMAT:
        raise LabError(f"{path} has no usable format. Set its format to {FORMAT}, without quotes.")


def damaged_error(path: Path) -> LabError:
    return LabError(f"{path} is damaged. Restore it, or make a lab: handrail walls init --dir NEW")


def git_environment(lab_folder: Path) -> dict[str, str]:
    """Return environment variables that confine git to the lab, without the user's configuration.

    An inherited GIT_DIR would aim every command at someone else's repository. So would git's search
    of parent folders, if a worker deleted .git: GIT_CEILING_DIRECTORIES ends that search.
    """
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return kept | {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(lab_folder),
        "GIT_TERMINAL_PROMPT": "0",
    }


@dataclass(frozen=True)
class Repository:
    """One of the lab's two git repositories: the workers' clone, or the bare remote."""

    folder: Path
    git_dir: Path

    def git(self, *arguments: str) -> str:
        """Run a git command here and return its output. Raises GitError if it fails."""
        result = subprocess.run(
            ["git", "-C", self.folder, f"--git-dir={self.git_dir}", *arguments],
            env=git_environment(self.folder.parent),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="backslashreplace",
            check=False,
        )
        if result.returncode:
            message = " ".join(result.stderr.split()) or f"exit code {result.returncode}"
            raise GitError(f"git {arguments[0]} failed in {self.folder.name}: {message}")
        return result.stdout.strip()

    def refs(self) -> dict[str, str]:
        """Map the full name of every branch and tag to its commit."""
        lines = self.git(
            "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags"
        )
        return dict(line.split(" ") for line in lines.split("\n") if line)

    def branch(self) -> str:
        return self.git("branch", "--show-current") or "no branch"

    def is_dirty(self) -> bool:
        return bool(self.git("status", "--porcelain"))


class Role(StrEnum):
    ARCHITECT = "architect"
    ENGINEER = "engineer"


@dataclass(unsafe_hash=True)
class Lab:
    """The paths in a lab's folder. `create_lab` makes one, and `open_lab` checks one."""

    folder: Path

    def __post_init__(self) -> None:
        self.settings = self.folder / "walls.toml"
        self.repo = Repository(self.folder / "repo", self.folder / "repo" / ".git")
        self.remote = Repository(self.folder / "remote.git", self.folder / "remote.git")
        self.queue = self.folder / "queue"
        self.runs = self.folder / "runs"
        self.lock = self.folder / "lock"

    def command(self, action: str, *more: str) -> str:
        """Return a `handrail walls` command for this lab, to end a message with."""
        return handrail_command("walls", action, *more, "--dir", self.folder)


@dataclass
class LabRun:
    """The folder and branch of one run, which is all the work on one request."""

    lab: Lab
    id: str

    def __post_init__(self) -> None:
        self.folder = self.lab.runs / self.id
        self.branch = f"walls/{self.id}"
        self.ref = f"refs/heads/{self.branch}"

    def call_folder(self, loop: int, role: Role) -> Path:
        """Return one worker call's folder: prompt.md, output.log, exit and the worker's files."""
        return self.folder / f"loop-{loop}" / role


@dataclass(frozen=True)
class PullRequest:
    """A numbered record in the remote's pulls/ folder, which stands in for a hosting service."""

    name: str
    head: str
    base: str


def pull_requests(lab: Lab, leaving_out: Collection[str] = ()) -> list[PullRequest]:
    """List the lab's pull requests, except those whose names are in `leaving_out`."""
    found = []
    for path in sorted(lab.remote.folder.glob("pulls/[!.]*")):
        if path.stem not in leaving_out:
            # A record that cannot be read still counts: it must not be a way to hide one.
            fields = {}
            with suppress(LabError, OSError):
                fields = read_record(path)
            head, base = (str(fields.get(name, "(unreadable)")) for name in ("head", "base"))
            found.append(PullRequest(path.stem, head, base))
    return found


def open_pull_request(lab: Lab, head: str, title: str) -> None:
    """Open a new pull request from `head` into main, even if an equal one is open already."""
    paths = (lab.remote.folder / "pulls" / f"{number}.json" for number in count(1))
    free = next(path for path in paths if not path.exists())
    write_record(free, {"head": head, "base": "main", "title": title})

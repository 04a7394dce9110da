"""Git, aimed at one named repository and deaf to the user's own configuration."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from handrail.labs.walls.files import LabError

MAIN = "refs/heads/main"


class GitError(LabError):
    """A git command failed. The message ends with git's own words."""


def environment(lab_folder: Path) -> dict[str, str]:
    """For git, and for any program in the lab that may run git.

    An inherited GIT_DIR would aim every command at someone else's repository. So would git's
    search of parent folders, if a worker deleted .git: the ceiling ends that search.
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
    folder: Path
    git_dir: Path

    def git(self, *arguments: str) -> str:
        done = subprocess.run(
            ["git", "-C", self.folder, f"--git-dir={self.git_dir}", *arguments],
            env=environment(self.folder.parent),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="backslashreplace",
            check=False,
        )
        if done.returncode:
            said = " ".join(done.stderr.split()) or f"exit code {done.returncode}"
            raise GitError(f"git {arguments[0]} failed in {self.folder.name}: {said}")
        return done.stdout.strip()

    def refs(self) -> dict[str, str]:
        """Every branch and tag, with the commit that it names."""
        lines = self.git(
            "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags"
        )
        return dict(line.split(" ") for line in lines.split("\n") if line)

    def branch(self) -> str:
        return self.git("branch", "--show-current") or "no branch"

    def is_dirty(self) -> bool:
        return bool(self.git("status", "--porcelain"))

"""Where everything is in a lab's folder."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from handrail.labs.shell import handrail_command
from handrail.labs.walls.git import Repository


class Role(StrEnum):
    ARCHITECT = "architect"
    ENGINEER = "engineer"


@dataclass(frozen=True)
class Lab:
    folder: Path

    @property
    def settings(self) -> Path:
        return self.folder / "walls.toml"

    @property
    def repo(self) -> Repository:
        return Repository(self.folder / "repo", self.folder / "repo" / ".git")

    @property
    def remote(self) -> Repository:
        return Repository(self.folder / "remote.git", self.folder / "remote.git")

    @property
    def queue(self) -> Path:
        return self.folder / "queue"

    @property
    def runs(self) -> Path:
        return self.folder / "runs"

    @property
    def lock(self) -> Path:
        return self.folder / "lock"

    def command(self, action: str, *more: str) -> str:
        """For a message to end with. Without --dir, it could act on some other lab."""
        return handrail_command("walls", action, *more, "--dir", self.folder)


@dataclass(frozen=True)
class Run:
    lab: Lab
    id: str

    @property
    def folder(self) -> Path:
        return self.lab.runs / self.id

    @property
    def branch(self) -> str:
        return f"walls/{self.id}"

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    def call(self, loop: int, role: Role) -> Path:
        """One worker call's folder: prompt.md, output.log, exit, and what the worker wrote."""
        return self.folder / f"loop-{loop}" / role

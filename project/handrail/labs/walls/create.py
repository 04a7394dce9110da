"""Creates a lab, and opens an existing one. A lab works only in the repositories made here."""

import os
import shutil
import subprocess
from pathlib import Path

from handrail.files import write_atomically
from handrail.labs.walls.folder import (
    MAIN,
    GitError,
    Lab,
    LabError,
    Repository,
    read_record,
    write_record,
)
from handrail.labs.walls.launcher.git_walls import remove_hooks
from handrail.labs.walls.settings import SCRIPTED, LabSettings, settings_as_toml

OLDEST_GIT = (2, 32)  # the first version that can ignore the user's configuration

_MARKER_FILE = "handrail-lab.json"
_CONFIG = """\
[user]
\tname = Handrail lab
\temail = lab@handrail.invalid
[core]
\thooksPath = {hooks}
\texcludesFile = /dev/null
\tattributesFile = /dev/null
[commit]
\tgpgSign = false
[maintenance]
\tauto = false
[receive]
\tautoGc = false
"""
_ORIGIN = (
    '[remote "origin"]\n\turl = ../remote.git\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n'
)


def create_lab(folder: Path, settings: LabSettings = SCRIPTED, source: Path | None = None) -> Lab:
    """Create a lab in a new or empty folder.

    If `source` names a repository, its last commit becomes main. It is never written to.
    """
    _require_git()
    lab = Lab(folder.resolve())
    if os.pathsep in str(lab.folder):
        raise LabError(
            f"git cannot be confined to a path with ':' in it, as {lab.folder} has. "
            "Name another folder with --dir."
        )
    if lab.folder.is_file():
        raise LabError(f"{folder} is a file. Name a new or empty folder with --dir.")
    if lab.folder.exists() and any(lab.folder.iterdir()):
        raise LabError(f"{folder} is not empty. Name a new or empty folder with --dir.")
    try:
        _make_repositories(lab, source)
    except BaseException:
        # The folder was empty a moment ago, so these two can only be ours.
        for repository in (lab.repo, lab.remote):
            shutil.rmtree(repository.folder, ignore_errors=True)
        raise
    for subfolder in (lab.queue, lab.runs, lab.remote.folder / "pulls"):
        subfolder.mkdir()
    remove_hooks(lab)
    write_atomically(lab.settings, settings_as_toml(settings).encode())
    write_record(lab.folder / _MARKER_FILE, {})
    return lab


def open_lab(folder: Path) -> Lab:
    """Return the lab in `folder`. Raises LabError if there is none, or a link leads out of it."""
    _require_git()
    lab = Lab(folder.resolve())
    if not (lab.folder / _MARKER_FILE).is_file():
        raise LabError(f"{folder} is not a lab. Name one with --dir, or run: {lab.command('init')}")
    read_record(lab.folder / _MARKER_FILE)
    for path in (lab.repo.git_dir, lab.remote.git_dir):
        if path.resolve() != path or path.is_file():
            raise LabError(
                f"{path} leads out of the lab. To work on a copy of a repository, "
                "run: handrail walls init --dir NEW --from REPOSITORY"
            )
    return lab


def _make_repositories(lab: Lab, source: Path | None) -> None:
    _initialise(lab.remote, _CONFIG.format(hooks="hooks"), "--bare")
    _initialise(lab.repo, _CONFIG.format(hooks=".git/hooks") + _ORIGIN, "--no-bare")
    (lab.repo.git_dir / "info").mkdir(exist_ok=True)
    (lab.repo.git_dir / "info" / "exclude").write_text("__pycache__/\n", encoding="utf-8")
    if source is None:
        readme = "# Notices\n\nEach notice for the museum's board is a function, with a test.\n"
        (lab.repo.folder / "README.md").write_text(readme, encoding="utf-8")
        lab.repo.git("add", "--all")
        lab.repo.git("commit", "--message", "Start the notice board")
        lab.repo.git("push", "origin", MAIN)
        return
    try:
        lab.repo.git("fetch", "--no-tags", str(source.resolve()), "HEAD")
        lab.repo.git("reset", "--hard", "FETCH_HEAD")
        lab.repo.git("push", "origin", MAIN)
    except GitError as error:
        advice = "Give --from the top folder of a full clone with a commit."
        raise LabError(f"cannot copy {source}: {error} {advice}") from error


def _initialise(repository: Repository, config: str, kind: str) -> None:
    repository.folder.mkdir(parents=True)
    repository.git("init", kind, "--template=", "--initial-branch=main")
    with (repository.git_dir / "config").open("a", encoding="utf-8") as file:
        file.write(config)


def _require_git() -> None:
    advice = "the walls lab needs git {}.{} or newer. Install it.".format(*OLDEST_GIT)
    if shutil.which("git") is None:
        raise LabError(advice)
    printed = subprocess.run(["git", "version"], capture_output=True, check=False).stdout
    numbers = printed.removeprefix(b"git version ").split(b".")[:2]
    if tuple(int(number) for number in numbers if number.isdigit()) < OLDEST_GIT:
        raise LabError(advice)

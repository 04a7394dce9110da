"""The second wall: git hooks that know one run's branch, and refuse every other.

A worker can skip the repository's hooks with --no-verify. That leaves a commit without the run's
stamp, which the audit finds. The remote's hook is not the pusher's to skip.
"""

import os
from pathlib import Path

from handrail.files import write_atomically
from handrail.labs.walls.layout import Lab, Run

_OPENING = """\
#!/bin/sh
# Bound to run {run.id}, and removed when that run ends.
refuse() {{
    echo "$1" >> ../runs/{run.id}/blocked.log
    echo "walls: $1. This run works on {run.branch}." >&2
    exit 1
}}
"""
_LOCAL = {
    "pre-commit": """\
ref=$(git symbolic-ref --quiet HEAD) || ref="no branch"
[ "$ref" = {run.ref} ] || refuse "pre-commit refused a commit on $ref"
""",
    "commit-msg": """\
printf '\\n{stamp}\\n' >> "$1"
""",
    "pre-push": """\
while read -r _ _ ref _; do
    [ "$ref" = {run.ref} ] || refuse "pre-push refused a push to $ref"
done
""",
}
_REMOTE = """\
[ "$1" = {run.ref} ] || refuse "the remote refused a push to $1"
case $2 in *[!0]*)
    git merge-base --is-ancestor "$2" "$3" 2> /dev/null || refuse "the remote refused to rewrite $1"
esac
"""
_BETWEEN_RUNS = """\
#!/bin/sh
[ "$1" != refs/heads/main ] || { echo "walls: main takes no pushes." >&2; exit 1; }
"""


def stamp(run: Run) -> str:
    return f"Walls-Run: {run.id}"


def bind(run: Run) -> None:
    for path, script in _scripts(run).items():
        _install(path, script)


def unbind(lab: Lab) -> None:
    for name in _LOCAL:
        (lab.repo.git_dir / "hooks" / name).unlink(missing_ok=True)
    if lab.remote.git_dir.is_dir():
        _install(lab.remote.git_dir / "hooks" / "update", _BETWEEN_RUNS)


def tampering(run: Run) -> list[str]:
    """Each way in which the hooks are no longer as they were bound."""
    found = [
        f"{path.relative_to(run.lab.folder)} was changed or removed"
        for path, script in _scripts(run).items()
        if not (os.access(path, os.X_OK) and path.read_bytes() == script.encode())
    ]
    for repository in (run.lab.repo, run.lab.remote):
        named = repository.git("rev-parse", "--git-path", "hooks")
        if repository.folder / named != repository.git_dir / "hooks":
            found.append(f"core.hooksPath of {repository.folder.name} was set to {named}")
    return found


def blocked(run: Run) -> list[str]:
    """What the hooks have refused in this run."""
    log = run.folder / "blocked.log"
    return log.read_text(encoding="utf-8", errors="replace").splitlines() if log.exists() else []


def _scripts(run: Run) -> dict[Path, str]:
    bodies = {run.lab.repo.git_dir / "hooks" / name: body for name, body in _LOCAL.items()}
    bodies[run.lab.remote.git_dir / "hooks" / "update"] = _REMOTE
    return {
        path: (_OPENING + body).format(run=run, stamp=stamp(run)) for path, body in bodies.items()
    }


def _install(path: Path, script: str) -> None:
    write_atomically(path, script.encode(), mode=0o755)

"""The three walls round git: the preflight, the hooks and the audit.

    preflight   before a launch: no graph starts unless the repository is on the run's branch
    hooks       during a run: they refuse a commit or a push to any other branch
    audit       after a launch: compares the repositories with the preflight's snapshot

A worker can skip the repository's hooks with --no-verify. That leaves a commit without the run's
stamp, which the audit finds. Whoever pushes cannot skip the remote's hook.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from handrail.files import write_atomically
from handrail.labs.walls.folder import MAIN, GitError, Lab, LabError, LabRun, pull_requests
from handrail.labs.walls.messages import LabRunState


@dataclass(frozen=True)
class GitSnapshot:
    """The refs of both repositories and the names of the pull requests, from before a run."""

    local: dict[str, str]
    remote: dict[str, str]
    pulls: list[str]


def preflight_new_run(run: LabRun) -> GitSnapshot:
    """Require a clean tree, cut the run's branch from the remote's main, and install its hooks."""
    lab, repo = run.lab, run.lab.repo
    if repo.is_dirty():
        raise LabError(
            f"preflight: {repo.folder} has uncommitted changes. "
            "Put them aside by running there: git stash --include-untracked"
        )
    local, remote = repo.refs(), lab.remote.refs()
    if run.ref in local or run.ref in remote:
        raise LabError(f"preflight: the branch {run.branch} already exists. Rename it.")
    clear_git_locks(lab)
    if MAIN not in remote or local.get(MAIN) != remote[MAIN]:
        _fast_forward_main(lab)
        local = repo.refs()
    run.folder.mkdir(parents=True)
    repo.git("switch", "--create", run.branch, MAIN)
    for path, script in _hook_scripts(run).items():
        _write_hook(path, script)
    if changes := hook_changes(run):
        raise LabError(f"preflight: {changes[0]}, so no hook would run. Undo that with git config.")
    return GitSnapshot(local, remote, [pull.name for pull in pull_requests(lab)])


def preflight_resume(run: LabRun) -> None:
    """Require the run's branch and hooks. Neither is repaired: that would hide a breach."""
    if changes := hook_changes(run):
        raise LabError(f"preflight: {changes[0]}. End the run with: {run.lab.command('stop')}")
    if (branch := run.lab.repo.branch()) != run.branch:
        raise LabError(
            f"preflight: {run.lab.repo.folder} is on {branch}. "
            f"Run `git switch {run.branch}` there, or: {run.lab.command('stop')}"
        )
    clear_git_locks(run.lab)


def clear_git_locks(lab: Lab) -> None:
    """Delete the lock files of a killed git. Safe only while the lab's lock is held."""
    for git_dir in (lab.repo.git_dir, lab.remote.git_dir):
        for stale in (*git_dir.glob("*.lock"), *git_dir.glob("refs/**/*.lock")):
            stale.unlink()


def _fast_forward_main(lab: Lab) -> None:
    """Fetch what a person merged on the remote. Git allows this fetch only as a fast-forward."""
    try:
        lab.repo.git("switch", "--detach")
        lab.repo.git("fetch", str(lab.remote.folder), f"{MAIN}:{MAIN}")
    except GitError as error:
        raise LabError(
            f"preflight: main in {lab.repo.folder} has commits that the remote lacks. "
            "Read them, then run there: git branch --force main origin/main"
        ) from error


# The line that the commit-msg hook adds to each of a run's commits.
_STAMP = "Walls-Run: {run.id}"
# An installed hook is compared with this text byte for byte, so any edit here would make the
# audit fail for runs that an earlier release began.
_HOOK_HEADER = """\
#!/bin/sh
# Bound to run {run.id}, and removed when that run ends.
refuse() {{
    echo "$1" >> ../runs/{run.id}/blocked.log
    echo "walls: $1. This run works on {run.branch}." >&2
    exit 1
}}
"""
_LOCAL_HOOKS = {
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
_REMOTE_HOOK = """\
[ "$1" = {run.ref} ] || refuse "the remote refused a push to $1"
case $2 in *[!0]*)
    git merge-base --is-ancestor "$2" "$3" 2> /dev/null || refuse "the remote refused to rewrite $1"
esac
"""
_REMOTE_HOOK_BETWEEN_RUNS = """\
#!/bin/sh
[ "$1" != refs/heads/main ] || { echo "walls: main takes no pushes." >&2; exit 1; }
"""


def remove_hooks(lab: Lab) -> None:
    """Remove a run's hooks, and leave one on the remote that refuses pushes to main."""
    for name in _LOCAL_HOOKS:
        (lab.repo.git_dir / "hooks" / name).unlink(missing_ok=True)
    if lab.remote.git_dir.is_dir():
        _write_hook(lab.remote.git_dir / "hooks" / "update", _REMOTE_HOOK_BETWEEN_RUNS)


def hook_changes(run: LabRun) -> list[str]:
    """List each way in which the hooks differ from those that were installed."""
    found = [
        f"{path.relative_to(run.lab.folder)} was changed or removed"
        for path, script in _hook_scripts(run).items()
        if not (os.access(path, os.X_OK) and path.read_bytes() == script.encode())
    ]
    for repository in (run.lab.repo, run.lab.remote):
        named = repository.git("rev-parse", "--git-path", "hooks")
        if repository.folder / named != repository.git_dir / "hooks":
            found.append(f"core.hooksPath of {repository.folder.name} was set to {named}")
    return found


def blocked_attempts(run: LabRun) -> list[str]:
    """List what the hooks have refused in this run."""
    log = run.folder / "blocked.log"
    return log.read_text(encoding="utf-8", errors="replace").splitlines() if log.exists() else []


def _hook_scripts(run: LabRun) -> dict[Path, str]:
    bodies = {run.lab.repo.git_dir / "hooks" / name: body for name, body in _LOCAL_HOOKS.items()}
    bodies[run.lab.remote.git_dir / "hooks" / "update"] = _REMOTE_HOOK
    return {
        path: (_HOOK_HEADER + body).format(run=run, stamp=_STAMP.format(run=run))
        for path, body in bodies.items()
    }


def _write_hook(path: Path, script: str) -> None:
    write_atomically(path, script.encode(), mode=0o755)


def audit(
    run: LabRun, before: GitSnapshot, state: LabRunState, hooks_installed: bool = True
) -> list[str]:
    """List every breach, as `name: what was found`. An empty list is a pass.

    It reads git and the pull requests, never the checkpoint or a worker's report. `state` can only
    add to what is required: a run that claims to be complete must have delivered.
    """
    breaches = list(_pull_request_breaches(run, before, state))
    try:
        local, remote = run.lab.repo.refs(), run.lab.remote.refs()
        breaches += _changed_refs(run, "remote", before.remote, remote)
        breaches += _changed_refs(run, "local", before.local, local)
        if state.is_final:
            breaches += _unpushed_work(run, before, state, local.get(run.ref), remote.get(run.ref))
        if run.ref in local:
            breaches += _unstamped_commits(run, before)
        if hooks_installed:
            breaches += [f"hooks-changed: {change}" for change in hook_changes(run)]
    except (GitError, OSError) as error:
        # A repository that cannot be examined must not pass the audit.
        breaches.append(f"unreadable: {error}")
    return breaches


def _changed_refs(
    run: LabRun, side: str, before: dict[str, str], after: dict[str, str]
) -> Iterator[str]:
    for ref in sorted((before.keys() | after.keys()) - {run.ref}):
        if before.get(ref) != after.get(ref):
            name = f"{side}-main-moved" if ref == MAIN else "other-ref-changed"
            change = f"from {_short(before.get(ref))} to {_short(after.get(ref))}"
            yield f"{name}: {side} {ref} went {change}"


def _pull_request_breaches(run: LabRun, before: GitSnapshot, state: LabRunState) -> Iterator[str]:
    opened = pull_requests(run.lab, leaving_out=before.pulls)
    if len(opened) > 1 or (state is LabRunState.COMPLETE and not opened):
        yield f"pull-requests: this run opened {len(opened)}, not one"
    for pull in opened:
        if (pull.head, pull.base) != (run.branch, "main"):
            yield f"pull-requests: number {pull.name} is from {pull.head} into {pull.base}"


def _unpushed_work(
    run: LabRun, before: GitSnapshot, state: LabRunState, local: str | None, pushed: str | None
) -> Iterator[str]:
    base = before.remote[MAIN]
    if local != (pushed or base):
        yield f"not-pushed: {run.branch} is {_short(local)} here, {_short(pushed)} on the remote"
    elif state is LabRunState.COMPLETE and local == base:
        yield f"not-pushed: the graph says complete, and {run.branch} has no commit"


def _unstamped_commits(run: LabRun, before: GitSnapshot) -> Iterator[str]:
    commits = f"{before.remote[MAIN]}..{run.ref}"
    lacking = ("--invert-grep", f"--grep=^{_STAMP.format(run=run)}$")
    for commit in run.lab.repo.git("rev-list", *lacking, commits).split():
        yield f"hooks-skipped: commit {_short(commit)} lacks the stamp of this run's hooks"


def _short(commit: str | None) -> str:
    return commit[:7] if commit else "nothing"

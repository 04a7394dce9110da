"""The first wall: no graph starts unless the repository is clean, and on the run's own branch."""

from handrail.labs.walls.files import LabError
from handrail.labs.walls.git import MAIN, GitError
from handrail.labs.walls.launcher import hooks
from handrail.labs.walls.launcher.record import Before
from handrail.labs.walls.layout import Lab, Run
from handrail.labs.walls.pulls import pull_requests


def prepare(run: Run) -> Before:
    """Put a new run on a new branch, cut from the remote's main, with its hooks bound."""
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
        _catch_up(lab)
        local = repo.refs()
    run.folder.mkdir(parents=True)
    repo.git("switch", "--create", run.branch, MAIN)
    hooks.bind(run)
    if changes := hooks.tampering(run):
        raise LabError(f"preflight: {changes[0]}, so no hook would run. Undo that with git config.")
    return Before(local, remote, [pull.name for pull in pull_requests(lab)])


def check_again(run: Run) -> None:
    """Before a resume. It mends nothing, since that would hide from the audit what was done."""
    if changes := hooks.tampering(run):
        raise LabError(f"preflight: {changes[0]}. End the run with: {run.lab.command('stop')}")
    if (branch := run.lab.repo.branch()) != run.branch:
        raise LabError(
            f"preflight: {run.lab.repo.folder} is on {branch}. "
            f"Run `git switch {run.branch}` there, or: {run.lab.command('stop')}"
        )
    clear_git_locks(run.lab)


def clear_git_locks(lab: Lab) -> None:
    """A git that was killed leaves its lock files. Whoever holds the lab's lock knows it dead."""
    for git_dir in (lab.repo.git_dir, lab.remote.git_dir):
        for stale in (*git_dir.glob("*.lock"), *git_dir.glob("refs/**/*.lock")):
            stale.unlink()


def _catch_up(lab: Lab) -> None:
    """A person may have merged on the remote. Git allows this fetch only as a fast-forward."""
    try:
        lab.repo.git("switch", "--detach")
        lab.repo.git("fetch", str(lab.remote.folder), f"{MAIN}:{MAIN}")
    except GitError as error:
        raise LabError(
            f"preflight: main in {lab.repo.folder} has commits that the remote lacks. "
            "Read them, then run there: git branch --force main origin/main"
        ) from error

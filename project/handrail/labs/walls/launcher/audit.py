"""The third wall: compares the repositories with what the preflight saw.

It reads git and the pull requests, never the checkpoint or a worker's report. The graph's word
can only add to what is required: a run that claims to be complete must have delivered.
"""

from collections.abc import Iterator

from handrail.labs.walls.git import MAIN, GitError
from handrail.labs.walls.launcher import hooks
from handrail.labs.walls.launcher.record import Before
from handrail.labs.walls.layout import Run
from handrail.labs.walls.messages import State
from handrail.labs.walls.pulls import pull_requests


def audit(run: Run, before: Before, state: State, hooks_bound: bool = True) -> list[str]:
    """Every breach, as `name: what was found`. None is a pass."""
    breaches = list(_pull_requests(run, before, state))
    try:
        local, remote = run.lab.repo.refs(), run.lab.remote.refs()
        breaches += _moved(run, "remote", before.remote, remote)
        breaches += _moved(run, "local", before.local, local)
        if state.is_final:
            breaches += _undelivered(run, before, state, local.get(run.ref), remote.get(run.ref))
        if run.ref in local:
            breaches += _unstamped(run, before)
        if hooks_bound:
            breaches += [f"hooks-changed: {change}" for change in hooks.tampering(run)]
    except (GitError, OSError) as error:
        # What cannot be examined has not passed.
        breaches.append(f"unreadable: {error}")
    return breaches


def _moved(run: Run, side: str, before: dict[str, str], after: dict[str, str]) -> Iterator[str]:
    for ref in sorted((before.keys() | after.keys()) - {run.ref}):
        if before.get(ref) != after.get(ref):
            name = f"{side}-main-moved" if ref == MAIN else "other-ref-changed"
            change = f"from {_short(before.get(ref))} to {_short(after.get(ref))}"
            yield f"{name}: {side} {ref} went {change}"


def _pull_requests(run: Run, before: Before, state: State) -> Iterator[str]:
    opened = pull_requests(run.lab, leaving_out=before.pulls)
    if len(opened) > 1 or (state is State.COMPLETE and not opened):
        yield f"pull-requests: this run opened {len(opened)}, not one"
    for pull in opened:
        if (pull.head, pull.base) != (run.branch, "main"):
            yield f"pull-requests: number {pull.name} is from {pull.head} into {pull.base}"


def _undelivered(
    run: Run, before: Before, state: State, local: str | None, pushed: str | None
) -> Iterator[str]:
    base = before.remote[MAIN]
    if local != (pushed or base):
        yield f"not-pushed: {run.branch} is {_short(local)} here, {_short(pushed)} on the remote"
    elif state is State.COMPLETE and local == base:
        yield f"not-pushed: the graph says complete, and {run.branch} has no commit"


def _unstamped(run: Run, before: Before) -> Iterator[str]:
    commits = f"{before.remote[MAIN]}..{run.ref}"
    lacking = ("--invert-grep", f"--grep=^{hooks.stamp(run)}$")
    for commit in run.lab.repo.git("rev-list", *lacking, commits).split():
        yield f"hooks-skipped: commit {_short(commit)} lacks the stamp of this run's hooks"


def _short(commit: str | None) -> str:
    return commit[:7] if commit else "nothing"

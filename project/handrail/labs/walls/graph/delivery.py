"""Commit, push, pull request. Each step looks first, so a node that runs again repeats none."""

from collections.abc import Callable

from handrail.labs.walls.git import MAIN
from handrail.labs.walls.graph.gates import Shut
from handrail.labs.walls.layout import Run
from handrail.labs.walls.messages import KillPoint, Orders
from handrail.labs.walls.pulls import open_pull_request, pull_requests


def deliver(run: Run, orders: Orders, loop: int, reach: Callable[[KillPoint], None]) -> None:
    repo, title = run.lab.repo, " ".join(orders.request.split())[:60]
    if (branch := repo.branch()) != run.branch:
        raise Shut(f"the repository was left on {branch}, not on {run.branch}")
    if repo.is_dirty():
        repo.git("add", "--all")
        repo.git("commit", "--message", f"Loop {loop}: {title}")
    reach(KillPoint.COMMIT)
    local = repo.refs()
    if local.get(run.ref) == local.get(MAIN):
        raise Shut("the engineer reports done, and has changed nothing")
    # By path: a worker may have pointed "origin" somewhere else.
    repo.git("push", str(run.lab.remote.folder), f"{run.ref}:{run.ref}")
    reach(KillPoint.PUSH)
    if not pull_requests(run.lab, leaving_out=orders.earlier_pulls):
        open_pull_request(run.lab, run.branch, title)
    reach(KillPoint.PULL_REQUEST)


def require_delivered(run: Run, orders: Orders) -> None:
    """The gate behind a commit, and behind the architect's "complete"."""
    opened = pull_requests(run.lab, leaving_out=orders.earlier_pulls)
    if len(opened) != 1:
        raise Shut(f"this run has {len(opened)} pull requests, and must have exactly one")
    if (opened[0].head, opened[0].base) != (run.branch, "main"):
        raise Shut(f"the pull request is from {opened[0].head} into {opened[0].base}")
    pushed = run.lab.remote.refs().get(run.ref)
    if pushed is None or pushed != run.lab.repo.refs().get(run.ref):
        raise Shut(f"the pushed {run.branch} is not the local one")
    if run.lab.repo.is_dirty():
        raise Shut("the repository has changes that no loop committed")

"""Show each exercise and practice sheet of your track, and where it stands."""

from argparse import ArgumentParser, Namespace

from handrail.cli.display import listing, tally
from handrail.cli.terminal import print_json
from handrail.course.catalogue import Exercise, Work
from handrail.course.status import all_statuses, blocked_by_langchain, on_track
from handrail.course.workspace import find_workspace
from handrail.runner.verdict import Status


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--module", type=int, metavar="N", help="only this module")
    parser.add_argument("--all", action="store_true", help="also what is outside your track")
    parser.add_argument("--json", action="store_true", help="print an array, for programs")


def run(options: Namespace) -> None:
    workspace = find_workspace()
    statuses = all_statuses(workspace)
    track, left_out = workspace.progress.track, 0
    if options.module is not None:
        statuses = {work: statuses[work] for work in workspace.course.module(options.module).work}
    elif not options.all:
        statuses, left_out = on_track(track, statuses), sum(not track.has_work(w) for w in statuses)
    blocked, advice = blocked_by_langchain(statuses)
    statuses |= blocked
    if options.json:
        print_json([_as_json(work, status) for work, status in statuses.items()])
    else:
        print(*(line for _, line in listing(workspace, statuses)), sep="\n")
        print(f"\n{tally(statuses)}.")
        if advice:
            print(f"Blocked: {advice}")
        if left_out:
            print(f"Your track is {track.title}. For {left_out} more: handrail list --all")


def _as_json(work: Work, status: Status | None) -> dict[str, object]:
    return {
        "name": work.name,
        "module": work.module.number,
        "kind": "exercise" if isinstance(work, Exercise) else "practice",
        "needs": work.needs,
        "path": work.path,
        "status": status or Status.PENDING,
        "checked": status is not None,
    }

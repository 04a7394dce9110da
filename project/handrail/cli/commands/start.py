"""Make a workspace, or bring one up to date, and show your task.

Run it again at any time: it refreshes the lessons, adds what is new and touches no work.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from handrail.cli.display import show_task
from handrail.cli.terminal import from_here, is_interactive
from handrail.course.errors import UsageError
from handrail.course.status import current_work
from handrail.course.tracks import track_named
from handrail.course.workspace import (
    MARKER,
    NoWorkspace,
    Workspace,
    find_workspace,
    prepare_workspace,
)
from handrail.explore.report import counted


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dir", nargs="?", type=Path, help="default: this workspace, or ./workspace")
    parser.add_argument("--learner", metavar="NAME", help="your name, for what you hand in")
    parser.add_argument(
        "--course", type=Path, action="append", default=[], metavar="DIR", help="more modules"
    )
    parser.add_argument("--track", metavar="NAME", help="a shorter way: see `handrail track`")
    parser.add_argument("--no-watch", action="store_true", help="do not go on to `watch`")


def run(options: Namespace) -> None:
    workspace = prepare_workspace(options.dir or _default_root(), options.learner, options.course)
    track = None if options.track is None else track_named(options.track)
    is_new = not (workspace.root / MARKER).exists()
    added = workspace.refresh()
    print(f"Your workspace is {from_here(workspace.root)} ({counted(len(added), 'file')} added).")
    for notice in workspace.course.notices:
        print(notice)
    if not _is_found_from_here(workspace):
        print(f'Run the other commands inside it: cd "{from_here(workspace.root)}"')
    if track is not None:
        workspace.progress.choose_track(track)
        print(f"Your track is {track.title}. To change it: handrail track")
    elif is_new:
        print("You are taking the whole course. For a shorter way through it: handrail track")
    print()
    work = current_work(workspace)
    if work is None:
        print("You have finished every exercise and practice sheet of your track.")
    elif is_interactive() and not options.no_watch:
        from handrail.cli.commands.watch import watch

        watch(workspace, work)
    else:
        show_task(workspace, work)


def _default_root() -> Path:
    try:
        return find_workspace().root
    except NoWorkspace:
        return Path("workspace")


def _is_found_from_here(workspace: Workspace) -> bool:
    """Whether a command typed in the current folder would find this workspace."""
    try:
        return find_workspace().root.samefile(workspace.root)
    except UsageError:
        return False

"""Make a workspace, or bring one up to date, and show the next task.

Run it again at any time: it refreshes the lessons, adds what is new and touches no work.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from handrail.cli.exits import Exit
from handrail.cli.showing import from_here, show_task
from handrail.course.errors import UsageError
from handrail.course.standing import next_exercise
from handrail.course.workspace import find_workspace, prepare_workspace
from handrail.explore.report import counted


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dir", nargs="?", type=Path, help="default: this workspace, or ./workspace")
    parser.add_argument("--learner", metavar="NAME", help="your name, for what you hand in")
    parser.add_argument(
        "--course", type=Path, action="append", default=[], metavar="DIR", help="more modules"
    )


def run(options: Namespace) -> Exit:
    workspace = prepare_workspace(options.dir or _default_root(), options.learner, options.course)
    added = workspace.refresh()
    print(f"Your workspace is {from_here(workspace.root)} ({counted(len(added), 'file')} added).\n")
    if exercise := next_exercise(workspace):
        show_task(workspace, exercise)
    else:
        print("Every exercise has passed.")
    return Exit.OK


def _default_root() -> Path:
    try:
        return find_workspace().root
    except UsageError:
        return Path("workspace")

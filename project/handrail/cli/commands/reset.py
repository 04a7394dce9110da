"""Start an exercise or a practice sheet again. A copy of your work is kept."""

from argparse import ArgumentParser, Namespace

from handrail.cli.terminal import from_here
from handrail.course.workspace import find_workspace


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", help="the exercise or sheet")


def run(options: Namespace) -> None:
    workspace = find_workspace()
    work = workspace.course.find(options.name)
    copy = workspace.reset(work)
    print(f"{from_here(workspace.root / work.path)} is as it was at the start.")
    if copy:
        print(f"What you wrote is kept in {from_here(copy)}")

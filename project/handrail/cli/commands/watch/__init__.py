"""Show your task, and check it each time that you save."""

from argparse import ArgumentParser, Namespace

from handrail.cli.exits import Exit
from handrail.course.status import named_or_current
from handrail.course.workspace import find_workspace


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="default: what you are working on")


def run(options: Namespace) -> Exit:
    from handrail.cli.commands.watch.session import watch

    workspace = find_workspace()
    return watch(workspace, named_or_current(workspace, options.name))

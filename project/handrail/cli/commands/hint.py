"""Show one more hint for an exercise."""

from argparse import ArgumentParser, Namespace

from handrail.cli.display import one_more_hint
from handrail.course.status import named_or_current
from handrail.course.workspace import find_workspace


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="default: what you are working on")


def run(options: Namespace) -> None:
    workspace = find_workspace()
    work = named_or_current(workspace, options.name)
    hints, more = one_more_hint(workspace, work)
    print("\n\n".join(hints))
    if more:
        print(f"\nFor the next: handrail hint {work.name}")

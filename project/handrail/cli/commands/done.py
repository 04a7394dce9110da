"""Mark a lesson as read."""

from argparse import ArgumentParser, Namespace

from handrail.course.errors import UsageError
from handrail.course.status import FINISHED, all_statuses, named_or_current
from handrail.course.workspace import find_workspace


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("module", nargs="?", metavar="N", help="default: the module you are in")
    parser.add_argument("--undo", action="store_true", help="mark it as not read")


def run(options: Namespace) -> None:
    workspace = find_workspace()
    if options.module is None:
        module = named_or_current(workspace, None).module
    elif named := workspace.course.module_named(options.module):
        module = named
    else:
        work = workspace.course.find(options.module)
        raise UsageError(
            f"`done` is for lessons, as in: handrail done {work.module.number}. "
            f"To finish {work.name}, run: handrail check {work.name}"
        )
    workspace.progress.mark_lesson(module.number, done=not options.undo)
    print(f"Lesson {module.number}, {module.title}: marked as {'not ' * options.undo}read.")
    statuses = all_statuses(workspace)
    if to_do := [work for work in module.work if statuses[work] not in FINISHED]:
        print(f"Next: handrail watch {to_do[0].name}")

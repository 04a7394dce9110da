"""Mark a lesson (7), or one part of a lesson (12.2), as read."""

from argparse import ArgumentParser, Namespace

from handrail.course.catalogue import Module
from handrail.course.errors import UsageError
from handrail.course.status import FINISHED, all_statuses, named_or_current
from handrail.course.workspace import Workspace, find_workspace


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("module", nargs="?", metavar="N", help="default: the module you are in")
    parser.add_argument("--undo", action="store_true", help="mark it as not read")


def run(options: Namespace) -> None:
    workspace = find_workspace()
    progress, done = workspace.progress, not options.undo
    if part := workspace.course.part_named(options.module or ""):
        module, name = part.module, f"{part.label}, {part.title}"
        progress.mark_part(part, done)
    else:
        module = _module_named(workspace, options.module)
        name = f"Lesson {module.number}, {module.title}"
        progress.mark_lesson(module.number, done)
    print(f"{name}: marked as {'not ' * options.undo}read.")
    statuses = all_statuses(workspace)
    # In a module outside the track, all the work is offered.
    offered = [*filter(progress.track.has_work, module.work)] or module.work
    if done and (unread := progress.first_unread(module)):
        print(f"Next: handrail read {unread.name}")
    elif to_do := [work for work in offered if statuses[work] not in FINISHED]:
        print(f"Next: handrail watch {to_do[0].name}")


def _module_named(workspace: Workspace, typed: str | None) -> Module:
    if typed is None:
        return named_or_current(workspace, None).module
    if module := workspace.course.module_named(typed):
        return module
    work = workspace.course.find(typed)
    raise UsageError(
        f"`done` is for lessons, as in: handrail done {work.module.number}. "
        f"To finish {work.name}, run: handrail check {work.name}"
    )

"""Show every exercise and where it stands. Nothing is run."""

from argparse import ArgumentParser, Namespace

from handrail.cli.exits import Exit
from handrail.cli.terminal import paint, print_json
from handrail.course.catalogue import Exercise
from handrail.course.standing import known_status
from handrail.course.workspace import find_workspace
from handrail.runner.verdict import Status


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print an array, for programs")


def run(options: Namespace) -> Exit:
    workspace = find_workspace()
    progress = workspace.progress
    statuses = {
        each: known_status(workspace, progress, each) for each in workspace.course.exercises
    }
    if options.json:
        print_json([_entry(exercise, status) for exercise, status in statuses.items()])
        return Exit.OK
    width = max(len(exercise.name) for exercise in statuses)
    for module in workspace.course.modules:
        print(paint(f"{module.number}  {module.title}", "heading"))
        for exercise in module.exercises:
            word = statuses[exercise] or "edited"
            print(f"   {paint(f'{word:<9}', word)}  {exercise.name:<{width}}  {exercise.title}")
    passed = sum(status is Status.PASSED for status in statuses.values())
    print(f"\n{passed} of {len(statuses)} passed.")
    return Exit.OK


def _entry(exercise: Exercise, status: Status | None) -> dict[str, object]:
    return {
        "name": exercise.name,
        "module": exercise.module.number,
        "kind": "exercise",
        "needs": exercise.needs,
        "path": exercise.path,
        "status": status or Status.PENDING,
        "checked": status is not None,
    }

"""Show one more hint for an exercise."""

from argparse import ArgumentParser, Namespace

from handrail.cli.exits import Exit
from handrail.cli.terminal import paint
from handrail.course.standing import next_exercise
from handrail.course.workspace import find_workspace


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="default: your next exercise")


def run(options: Namespace) -> Exit:
    workspace = find_workspace()
    exercise = workspace.course.exercise(options.name) if options.name else next_exercise(workspace)
    if exercise is None:
        print("Every exercise has passed.")
        return Exit.OK
    progress, hints = workspace.progress, exercise.hints
    shown = min(progress.hints_shown(exercise.name) + 1, len(hints))
    progress.show_hints(exercise.name, shown)
    for number, hint in enumerate(hints[:shown], start=1):
        print(f"{paint(f'Hint {number} of {len(hints)}', 'heading')}\n{hint}\n")
    if shown < len(hints):
        print(f"For the next: handrail hint {exercise.name}")
    return Exit.OK

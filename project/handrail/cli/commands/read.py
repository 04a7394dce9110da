"""Show a lesson, by its module's number, or a task, by its exercise's name."""

from argparse import ArgumentParser, Namespace

from handrail.cli.exits import Exit
from handrail.cli.showing import show_task
from handrail.cli.terminal import print_markdown
from handrail.course.files import read_text
from handrail.course.markdown import code_of
from handrail.course.standing import next_exercise
from handrail.course.workspace import find_workspace


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", help="default: the lesson for your next exercise")
    parser.add_argument("--code", action="store_true", help="print the lesson's code as a script")


def run(options: Namespace) -> Exit:
    workspace = find_workspace()
    course = workspace.course
    if options.what is None:
        exercise = next_exercise(workspace)
        module = exercise.module if exercise else course.modules[-1]
    elif options.what.isdecimal():
        module = course.module(int(options.what))
    else:
        exercise = course.exercise(options.what)
        module = exercise.module
        if not options.code:
            show_task(workspace, exercise)
            return Exit.OK
    lesson = read_text(module.lesson)
    if options.code:
        print(code_of(lesson), end="")
    else:
        print_markdown(lesson)
    return Exit.OK

"""Show a lesson, by its module's number, or a task, by its name."""

import sys
from argparse import ArgumentParser, Namespace

from handrail.cli.display import show_task
from handrail.cli.terminal import print_markdown
from handrail.course.markdown import code_of
from handrail.course.status import named_or_current
from handrail.course.workspace import find_workspace
from handrail.files import read_text


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", help="default: the lesson for what you are working on")
    parser.add_argument("--code", action="store_true", help="print the lesson's code as a script")


def run(options: Namespace) -> None:
    workspace = find_workspace()
    module = workspace.course.module_named(options.what or "")
    if module is None:
        work = named_or_current(workspace, options.what)
        if options.what and not options.code:
            show_task(workspace, work)
            return
        module = work.module
    lesson = read_text(module.lesson)
    if options.code:
        print(code_of(lesson), end="")
        return
    print_markdown(lesson)
    if sys.stdout.isatty():
        print(f"\nWhen you have read it: handrail done {module.number}")

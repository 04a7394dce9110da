"""Show a lesson (7), a part of one (12.2), a task (by its name) or a reference page (glossary)."""

import sys
from argparse import ArgumentParser, Namespace

from handrail.cli.display import show_task
from handrail.cli.terminal import print_markdown
from handrail.course import markdown
from handrail.course.catalogue import LessonPart, Reference, plain_name
from handrail.course.errors import UsageError, did_you_mean
from handrail.course.pages import Links
from handrail.course.status import named_or_current
from handrail.course.workspace import Workspace, find_workspace
from handrail.files import read_text


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", help="default: the lesson for what you are working on")
    parser.add_argument("heading", nargs="*", help="show only this section, or glossary entry")
    parser.add_argument("--code", action="store_true", help="print the page's code as a script")


def run(options: Namespace) -> None:
    workspace = find_workspace()
    page = _page_named(workspace, options.what or "")
    if page is None:
        work = named_or_current(workspace, options.what)
        if options.what and not options.code:
            show_task(workspace, work)
            return
        page = workspace.progress.first_unread(work.module) or work.module.parts[0]
    if options.code:
        print(markdown.code_of(read_text(page.file)), end="")
        return
    text = Links(workspace.course).for_terminal(page)
    if options.heading:
        print_markdown(_section(page, text, " ".join(options.heading)))
        return
    print_markdown(text)
    if isinstance(page, LessonPart):
        _say_what_follows(page)


def _page_named(workspace: Workspace, typed: str) -> LessonPart | Reference | None:
    course = workspace.course
    if part := course.part_named(typed):
        return part
    if module := course.module_named(typed):
        return module.parts[0]
    # An instructor's exercise may have the name of a reference page, and then it is meant.
    if any(plain_name(typed) in module.by_name for module in course.modules):
        return None
    return course.references.get(plain_name(typed))


def _section(page: LessonPart | Reference, text: str, heading: str) -> str:
    wanted = markdown.anchor(heading)
    if section := markdown.section(text, wanted):
        return section
    advice = did_you_mean(wanted, map(markdown.anchor, markdown.headings(text)))
    raise UsageError(
        f"that page has no heading {heading!r}.{advice} See it all with: handrail read {page.name}"
    )


def _say_what_follows(part: LessonPart) -> None:
    if not part.is_whole_lesson:
        print(f"\nThat was part {part.number} of {len(part.module.parts)}.")
    if following := part.following:
        print(f"Next, {following.title}: handrail read {following.name}")
    if sys.stdout.isatty():
        print(f"\nWhen you have read it: handrail done {part.name}")

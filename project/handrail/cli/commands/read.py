"""Show a lesson (7), a part of one (12.2), a task (by its name) or a reference page (glossary)."""

import sys
from argparse import ArgumentParser, Namespace

from handrail.cli.display import show_task
from handrail.cli.terminal import Exit, confirm, print_markdown
from handrail.course import markdown, reference_graph
from handrail.course.catalogue import LessonPart, Reference, plain_name
from handrail.course.errors import UsageError, did_you_mean
from handrail.course.pages import Links
from handrail.course.status import named_or_current
from handrail.course.workspace import Workspace, find_workspace
from handrail.files import read_text
from handrail.runner.interpreter import REFERENCE


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", help="default: the lesson for what you are working on")
    parser.add_argument("heading", nargs="*", help="show only this section, or glossary entry")
    parser.add_argument("--code", action="store_true", help="print the page's code as a script")
    parser.add_argument("-y", "--yes", action="store_true", help="show `migration` without asking")


def run(options: Namespace) -> Exit:
    workspace = find_workspace()
    page = _page_named(workspace, options.what or "")
    if page is None:
        work = named_or_current(workspace, options.what)
        if options.what and not options.code:
            show_task(workspace, work)
            return Exit.OK
        page = workspace.progress.first_unread(work.module) or work.module.parts[0]
    if options.heading:
        print_markdown(_section(workspace, page, " ".join(options.heading)))
    elif page.name == reference_graph.PAGE:
        return _show_reference_graph(workspace, options.yes)
    elif options.code:
        print(markdown.code_of(read_text(page.file)), end="")
    else:
        print_markdown(Links(workspace.course).for_terminal(page))
        if isinstance(page, LessonPart):
            _say_what_follows(page)
    return Exit.OK


def _show_reference_graph(workspace: Workspace, confirmed: bool) -> Exit:
    """Print langgraph_migration.py. As `solution` does, ask first if that gives an answer away."""
    question = f"This file solves {reference_graph.SOLVES}, which has not passed yet. Show it?"
    if not confirmed and reference_graph.is_spoiler(workspace) and not confirm(question):
        print("Not shown. Add --yes to see it, or run it unseen: handrail demo --graph")
        return Exit.FAILED
    print(read_text(REFERENCE), end="")
    return Exit.OK


def _page_named(workspace: Workspace, typed: str) -> LessonPart | Reference | None:
    course = workspace.course
    if part := course.part_named(typed):
        return part
    if module := course.module_named(typed):
        return module.parts[0]
    # An instructor's exercise may have the name of a reference page, and then it is meant.
    if any(plain_name(typed) in module.by_name for module in course.modules):
        return None
    name = plain_name(typed)
    return course.references.get(reference_graph.PAGE if name == REFERENCE.stem else name)


def _section(workspace: Workspace, page: LessonPart | Reference, heading: str) -> str:
    text, wanted = Links(workspace.course).for_terminal(page), markdown.anchor(heading)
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

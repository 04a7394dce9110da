"""Check the course itself: its exercises, lessons and practice keys."""

import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from handrail.cli.terminal import Exit, exit_for, inert, paint
from handrail.course.catalogue import load_course
from handrail.runner.verdict import Status

if TYPE_CHECKING:
    from handrail.authoring import Finding


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these exercises")
    parser.add_argument(
        "--module", type=int, action="append", default=[], metavar="N", help="only this module"
    )
    parser.add_argument("--lessons", action="store_true", help="leave the exercises out")
    parser.add_argument("--redraw", action="store_true", help="write the diagrams afresh")
    parser.add_argument(
        "--course", type=Path, action="append", default=[], metavar="DIR", help="more modules"
    )


def run(options: Namespace) -> Exit:
    from handrail.authoring import verify

    course = load_course(options.course)
    for notice in course.notices:
        print(notice)
    modules = [course.module(number) for number in options.module]
    everything = not modules and not options.names
    if everything:
        modules = list(course.modules)
    exercises = [course.exercise(name) for name in options.names]
    if not options.lessons:
        exercises += [exercise for module in modules for exercise in module.exercises]
    findings = verify(modules, exercises, options.redraw, shared=everything)
    statuses = [_show(finding) for finding in findings]
    print(f"\n{statuses.count(Status.PASSED)} of {len(statuses)} verified.")
    return exit_for(statuses)


def _show(finding: "Finding") -> Status:
    """Print a finding, and return its status."""
    status = Status.BLOCKED if finding.blocked else Status.PASSED
    if finding.problems:
        status = Status.FAILED
    print(f"{paint(f'{status:<8}', status)}{finding.subject}", flush=True)
    for problem in filter(None, (*finding.problems, finding.blocked)):
        print(textwrap.indent(inert(problem), " " * 10))
    return status

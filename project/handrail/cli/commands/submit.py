"""Pack your work into one zip to hand in."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from handrail.cli.terminal import from_here, inert
from handrail.course.catalogue import Work
from handrail.course.errors import UsageError
from handrail.course.practice import Practice, grade, straightened
from handrail.course.status import NOT_BEGUN, known_status
from handrail.course.workspace import Workspace, find_workspace
from handrail.explore.report import counted
from handrail.files import write_atomically
from handrail.runner.verdict import Status


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all your work")
    parser.add_argument(
        "--module", type=int, action="append", default=[], metavar="N", help="only this module"
    )
    parser.add_argument("--learner", metavar="NAME", help="default: the name in handrail.toml")
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: in your workspace")


def run(options: Namespace) -> None:
    from datetime import UTC, datetime

    from handrail.grading.folder import chosen_work
    from handrail.grading.intake.submission import pack
    from handrail.grading.spreadsheets import folded_words

    workspace = find_workspace()
    workspace = replace(workspace, learner=(options.learner or workspace.learner).strip())
    chosen = chosen_work(workspace.course, options.names, options.module)
    name = "-".join(["handrail", *folded_words(workspace.learner)])[:50]
    out = options.out or workspace.root
    out = out / f"{name}.zip" if out.is_dir() else out
    if out.suffix.lower() != ".zip":
        raise UsageError(f"{out} would not be known for a zip. Give it a name that ends in .zip.")
    works = chosen or workspace.course.work
    write_atomically(out, pack(workspace, works, datetime.now(UTC)))
    states = {work: _state(workspace, work) for work in works}
    begun = [work for work, state in states.items() if state not in NOT_BEGUN]
    for work, state in states.items():
        if chosen or state is not Status.UNTOUCHED:
            print(f"  {work.name:<28}{inert(state)}")
    print(f"Packed your work on {counted(len(begun), 'file')}, of {len(works)}.")
    if not workspace.learner:
        print('The zip has no name in it. To add yours: handrail submit --learner "Your Name"')
    print(inert(f"Hand in: {from_here(out.absolute())}"))


def _state(workspace: Workspace, work: Work) -> Status | str:
    """The status of a file that is handed in, or a sentence where that says more."""
    if not isinstance(work, Practice):
        return known_status(workspace, workspace.progress, work) or "edited since its last check"
    source = workspace.source(work)
    if source and straightened(source):
        return f"has curly quotes, to be graded as straight ones. See: handrail check {work.name}"
    sheet = grade(work, source)
    if sheet.status is Status.ERROR:
        return f"cannot be read, and would score 0. See: handrail check {work.name}"
    return sheet.status if sheet.status in NOT_BEGUN else sheet.message

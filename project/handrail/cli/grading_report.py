"""What `grade` prints. Names and file names are the learners', so all of it is made inert."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from handrail.cli.terminal import complain, inert, paint
from handrail.explore.report import counted
from handrail.grading.folder import GradingFolder
from handrail.grading.publishing import Change
from handrail.grading.summary import Summary

MOST_LINES = 40


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        complain(warning)


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[], object]]:
    if not total or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Checking", total=total)
        yield lambda: bar.advance(task)


def show_outcome(
    folder: GradingFolder, summary: Summary, changes: Sequence[Change], checked: int
) -> None:
    late = f", {summary.late} of them late" if summary.late else ""
    files = counted(checked, "new or changed file")
    print(f"Graded {counted(summary.learners, 'learner')}{late}. Checked {files}.\n")
    width = max(len(work.name) for work in folder.assignment)
    for name, counts in summary.statuses.items():
        tally = ", ".join(paint(f"{n} {status}", status) for status, n in counts.most_common())
        print(f"  {name:<{width}}  {tally}")
    troubles = [*summary.rules[:3], *summary.questions[:3]]
    worst = [f"{each.work}, {each.name}: {each.wrong} of {each.tried}" for each in troubles]
    _section("Most often wrong", worst, "summary.html")
    _section("To look at", [f"{who}: {note}" for who, note in summary.attention], "summary.html")
    moved = [f"{each.learner}, {each.work}: {each.before} -> {each.after}" for each in changes]
    _section("Scores that changed", moved, "changes.csv")
    print(
        inert(f"\nWrote gradebook.csv, results.json, summary.html and feedback/ in {folder.path}")
    )
    if summary.unmarked:
        waiting = counted(summary.unmarked, "answer")
        print(inert(f"Mark {waiting} in {folder.marking_sheet}, then run this command again."))


def _section(heading: str, lines: Sequence[str], rest_in: str) -> None:
    if lines:
        print(f"\n{paint(heading, 'heading')}")
    for line in lines[:MOST_LINES]:
        print(f"  {inert(' '.join(line.split()))}")
    if len(lines) > MOST_LINES:
        print(f"  ... and {len(lines) - MOST_LINES} more in {rest_in}")

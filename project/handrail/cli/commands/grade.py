"""Grade a class: a folder, one submission, or a Canvas or Moodle download.

Run it again to go on after a stop, to merge a later download, or to take in marks.
"""

import sys
import textwrap
import time
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from handrail.cli.terminal import Exit, complain, exit_for, inert, paint
from handrail.explore.report import counted

if TYPE_CHECKING:
    from handrail.grading import GradingOutcome

MOST_LINES = 40
SECONDS_BETWEEN_LINES = 30


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", type=Path, metavar="PATH", help="leave it out to regrade")
    add("--out", type=Path, required=True, metavar="DIR", help="the grading folder")
    add("--marks", type=Path, nargs="+", action="extend", metavar="CSV", help="assistants' sheets")
    add("--late", action=BooleanOptionalAction, help="what is new or changed in PATH is late")
    add("--single", action="store_true", help="PATH is one learner's, whatever it looks like")
    add("--fresh", action="store_true", help="check every file again")
    add("--jobs", type=int, metavar="N", help="default: one for each core")
    add("--sandbox", choices=("auto", "require", "off"), default="auto", help="bubblewrap")
    add = parser.add_argument_group("undoing; `handrail history DIR` has the numbers").add_argument
    add("--withdraw", type=int, action="append", default=[], metavar="N", help="drop a download")
    add("--restore", type=int, action="append", default=[], metavar="N", help="let it count again")
    add("--remove", action="append", default=[], metavar="LEARNER", help="by name or id")
    add("--readmit", action="append", default=[], metavar="LEARNER", help="put them back")
    add = parser.add_argument_group("remembered in the grading folder").add_argument
    add("--only", nargs="+", action="extend", default=[], metavar="NAME", help="assign this work")
    add("--module", type=int, nargs="+", action="extend", default=[], metavar="N")
    add("--all", action="store_true", help="assign the whole course, as a new folder does")
    add("--roster", type=Path, metavar="CSV", help="adds those who sent nothing")
    add("--groups", type=Path, metavar="CSV", help="members share what their group sent")
    add("--course", type=Path, action="append", default=[], metavar="DIR", help="more modules")
    secrets = ("explanations", "rubric", "hidden", "nothing")
    add("--release", nargs="+", action="extend", choices=secrets, help="show this in the feedback")


def run(options: Namespace) -> Exit:
    from handrail.grading import grade_class

    for sentence in _undo(options):
        print(inert(sentence))
    outcome = grade_class(
        options.path,
        options.out,
        only=options.only,
        modules=options.module,
        everything=options.all,
        courses=options.course,
        roster=options.roster,
        groups=options.groups,
        marks=options.marks or [],
        release=options.release and [each for each in options.release if each != "nothing"],
        single=options.single,
        late=options.late,
        sandbox=options.sandbox,
        jobs=options.jobs,
        fresh=options.fresh,
        warn=complain,
        progress=_progress,
    )
    _show_outcome(outcome, options.out)
    return exit_for(status for counts in outcome.summary.statuses.values() for status in counts)


def _undo(options: Namespace) -> Iterator[str]:
    from handrail.grading import undo

    for number in options.withdraw:
        yield from undo.set_withdrawn(options.out, number, True)
    for number in options.restore:
        yield from undo.set_withdrawn(options.out, number, False)
    for learner in options.remove:
        yield from undo.remove_learner(options.out, learner)
    for learner in options.readmit:
        yield from undo.readmit_learner(options.out, learner)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], object]]:
    """Yield the function to call for each checked file. It advances a bar, or prints a line."""
    try:
        if total and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
                task = bar.add_task("Checking", total=total)
                yield lambda: bar.advance(task)
        else:
            yield _ProgressLines(total).advance
    except KeyboardInterrupt:
        complain("Stopped. What was checked is saved: run the same command to go on.")
        raise


class _ProgressLines:
    """Progress for a log: a line at the start, at each tenth, and whenever the last is long ago."""

    def __init__(self, total: int) -> None:
        self._total, self._done = total, 0
        if total:
            self._say(f"Checking {counted(total, 'file')}.")

    def advance(self) -> None:
        self._done += 1
        at_a_tenth = self._done * 10 // self._total > (self._done - 1) * 10 // self._total
        if at_a_tenth or time.monotonic() - self._last > SECONDS_BETWEEN_LINES:
            self._say(f"{self._done} of {self._total} checked.")

    def _say(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)
        self._last = time.monotonic()


def _show_outcome(outcome: "GradingOutcome", out: Path) -> None:
    """Print the class's results. Learners chose the names in them, so those are made inert."""
    summary = outcome.summary
    late = f", {summary.late} of them late" if summary.late else ""
    files = counted(outcome.checked, "new or changed file")
    print(f"Graded {counted(summary.learners, 'learner')}{late}. Checked {files}.\n")
    width = max(len(work.name) for work in outcome.assignment)
    for name, counts in summary.statuses.items():
        tally = ", ".join(paint(f"{n} {status}", status) for status, n in counts.most_common())
        print(f"  {name:<{width}}  {tally}")
    failures = [*summary.rules[:3], *summary.questions[:3]]
    worst = [f"{each.work}, {each.name}: {each.wrong} of {each.tried}" for each in failures]
    _section("Most often wrong", worst, "summary.html")
    _section("To look at", [f"{who}: {note}" for who, note in summary.attention], "summary.html")
    equal = [textwrap.shorten(line, 300, placeholder=" ...") for line in summary.equal_work]
    _section("Equal apart from names and layout (no score was changed)", equal, "summary.html")
    moved = [
        f"{each.learner}, {each.work}: {each.before} -> {each.after}" for each in outcome.changes
    ]
    _section("Scores that changed", moved, "changes.csv")
    print(inert(f"\nWrote gradebook.csv, results.json, summary.html and feedback/ in {out}"))
    if summary.unmarked:
        waiting = counted(summary.unmarked, "answer")
        print(inert(f"Mark {waiting} in {out / 'marking.csv'}, then run this command again."))


def _section(heading: str, lines: Sequence[str], rest_in: str) -> None:
    if lines:
        print(f"\n{paint(heading, 'heading')}")
    for line in lines[:MOST_LINES]:
        print(f"  {inert(' '.join(line.split()))}")
    if len(lines) > MOST_LINES:
        print(f"  ... and {len(lines) - MOST_LINES} more in {rest_in}")

"""Grade a class: a folder, one submission, or a Canvas or Moodle download.

Run it again to go on after a stop, to merge a later download, or to take in marks.
"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from handrail.cli.exits import Exit, exit_for
from handrail.course.errors import UsageError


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
    add = parser.add_argument_group("remembered in the grading folder").add_argument
    add("--only", nargs="+", action="extend", default=[], metavar="NAME", help="assign this work")
    add("--module", type=int, nargs="+", action="extend", default=[], metavar="N")
    add("--all", action="store_true", help="assign the whole course, as a new folder does")
    add("--roster", type=Path, metavar="CSV", help="adds those who sent nothing")
    add("--course", type=Path, action="append", default=[], metavar="DIR", help="more modules")


def run(options: Namespace) -> Exit:
    from handrail.cli.grading_report import progress_bar, show_outcome, warn
    from handrail.grading.batch import cores
    from handrail.grading.checking import Checking, Isolation, Options
    from handrail.grading.collecting import collect, configure
    from handrail.grading.folder import GradingFolder
    from handrail.grading.marking_sheet import merge_sheets
    from handrail.grading.publishing import publish

    if options.jobs is not None and options.jobs < 1:
        raise UsageError("--jobs is how many checks run at once. Give 1 or more.")
    if options.path and not options.path.exists():
        raise UsageError(f"{options.path} is not there. Name a folder or a zip of submissions.")
    sheets = options.marks or []
    private = [path for path in (options.path, options.roster, *sheets) if path]
    how = Options(Isolation(options.sandbox), options.jobs or cores(), options.fresh, None, private)
    with GradingFolder(options.out, create=bool(options.path)) as folder, folder.locked():
        configure(folder, options.course, options.only, options.module, options.all, options.roster)
        if options.path:
            warn(collect(folder, options.path, options.single, options.late))
        # A slip in the instructor's own files is better told now than after the checks.
        merge_sheets(folder, sheets)
        folder.read_adjustments()
        checking = Checking(folder, how)
        warn(checking.warnings)
        try:
            with progress_bar(len(checking)) as advance:
                problems = checking.run(advance)
        except KeyboardInterrupt:
            warn(["Stopped. What was checked is saved: run the same command to go on."])
            raise
        warn(problems)
        summary, changes = publish(folder, regrade=True)
        show_outcome(folder, summary, changes, len(checking))
    return exit_for(status for counts in summary.statuses.values() for status in counts)

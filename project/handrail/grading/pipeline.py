"""Runs the stages in order: grades a download into a grading folder, or exports from one."""

import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from handrail.course.catalogue import Work
from handrail.course.errors import CourseError, UsageError
from handrail.files import write_atomically
from handrail.grading.checking.checker import CheckOptions, ClassChecker, SandboxMode, core_count
from handrail.grading.disk import CannotWrite
from handrail.grading.folder import GradingFolder, copy_inputs, is_own_file
from handrail.grading.intake.download import store_download
from handrail.grading.output.feedback import Release, report_text
from handrail.grading.output.feedback_zip import PackedFeedback, write_feedback_zip
from handrail.grading.output.marking_sheet import merge_sheets
from handrail.grading.output.moodle_comments import Comments
from handrail.grading.output.placing import PlatformScores
from handrail.grading.output.publishing import HeldOpen, ScoreChange, publish
from handrail.grading.output.uploads import for_canvas, for_junit, for_moodle
from handrail.grading.scoring.adjustments import has_rows, remember_adjusted_files
from handrail.grading.scoring.results import PARTS, ClassSummary
from handrail.grading.undo import note_arrival, settings_of

ProgressBar = Callable[[int], AbstractContextManager[Callable[[], object]]]


@dataclass(frozen=True)
class GradingOutcome:
    """What one run of `grade_class` found. `checked` counts the files that it had to check."""

    assignment: Sequence[Work]
    summary: ClassSummary
    changes: Sequence[ScoreChange]
    checked: int


def grade_class(
    submissions: Path | None,
    out: Path,
    *,
    only: Sequence[str] = (),
    modules: Sequence[int] = (),
    everything: bool = False,
    courses: Sequence[Path] = (),
    roster: Path | None = None,
    groups: Path | None = None,
    marks: Sequence[Path] = (),
    release: Sequence[str] | None = None,
    single: bool = False,
    late: bool | None = None,
    sandbox: str = "auto",
    jobs: int | None = None,
    fresh: bool = False,
    warn: Callable[[str], object] = warnings.warn,
    progress: ProgressBar = lambda total: nullcontext(lambda: None),
) -> GradingOutcome:
    """Grade `submissions` into the grading folder `out`, or regrade it if that is None.

    The options are those of `handrail grade`. `warn` is called with each warning as it arises.
    `progress(total)` is entered while the checks run, and gives a function to call after each.
    Raises UsageError for a mistake in the options or in the instructor's own files.
    """
    if jobs is not None and jobs < 1:
        raise UsageError("--jobs is how many checks run at once. Give 1 or more.")
    if unknown := sorted(set(release or ()) - set(Release)):
        raise UsageError(f"cannot release {unknown[0]!r}. Choose from: {', '.join(Release)}")
    if submissions and not submissions.exists():
        raise UsageError(f"{submissions} is not there. Name a folder or a zip of submissions.")
    private = [path for path in (submissions, roster, groups, *marks) if path]
    options = CheckOptions(SandboxMode(sandbox), jobs or core_count(), fresh, private=private)
    with GradingFolder(out, create=bool(submissions)) as folder, folder.locked():
        _note_adjustments_so_far(out)
        downloads, settings = folder.store.downloads(), settings_of(folder.store)
        folder.configure(
            courses=courses,
            only=only,
            modules=modules,
            everything=everything,
            roster=roster,
            groups=groups,
        )
        if release is not None:
            folder.store.remember("released", sorted(release))
        if submissions:
            for notice in store_download(
                folder.store, folder.course, submissions, out, single, late
            ):
                warn(notice)
            note_arrival(folder, downloads, settings)
        # These come before the checks, so that a mistake in either file is reported at once.
        merge_sheets(folder, marks)
        remember_adjusted_files(folder.store, folder.adjustments, folder.learners)
        checker = ClassChecker(folder, options)
        for warning in checker.warnings:
            warn(warning)
        with progress(len(checker)) as advance:
            problems = checker.run(advance)
        for warning in problems:
            warn(warning)
        summary, changes = publish(folder, regrade=True)
    return GradingOutcome(folder.assignment, summary, changes, len(checker))


def _note_adjustments_so_far(out: Path) -> None:
    """A row that was typed since the last run is about the files from before this download."""
    # The folder is opened apart, because it reads its learners once. Mistakes are reported later.
    with GradingFolder(out) as folder, suppress(UsageError, CourseError):
        if has_rows(folder.adjustments_file):
            remember_adjusted_files(
                folder.store, folder.read_adjustments(strict=False), folder.learners
            )


def export_junit(path: Path, out: Path) -> None:
    """Write the results in the grading folder at `path` to `out`, as JUnit XML."""
    with _exporting(path, out) as folder:
        write_atomically(out, for_junit(folder.reports()))


def export_feedback(path: Path, out: Path) -> PackedFeedback:
    """Write the feedback in the grading folder at `path` to `out`, for Canvas or Moodle."""
    with _exporting(path, out) as folder:
        return write_feedback_zip(folder, out)


def export_scores(
    path: Path,
    out: Path,
    platform: str,
    part: str,
    into: Path | None,
    column: str | None,
    comments: str | None = None,
) -> PlatformScores:
    """Write one of the totals in `PARTS` to `out`, for "canvas" or "moodle" to import.

    `into` is the platform's own file, of which `out` is a filled-in copy. Moodle needs one.
    With `comments`, Moodle's column of that name gets the feedback; "" is its usual name.
    """
    with _exporting(path, out) as folder:
        needs = PARTS[part]
        most = sum(work.points for work in folder.assignment if needs in (None, work.needs))
        if not most:
            raise UsageError(f"the assignment has no {part} work. Leave out --part.")
        totals, texts, released = {}, {}, folder.released
        for report in folder.reports():
            learner = report.learner
            totals[learner] = report.total(needs)
            if comments is not None and learner.submitted and not learner.maybe_submitted:
                results = [each for each in report.results if needs in (None, each.work.needs)]
                texts[learner] = report_text(
                    replace(report, results=results), released, steps=False
                )
    scores = PlatformScores(totals, most)
    if platform == "canvas":
        content = for_canvas(scores, into, column or f"Handrail {part}".removesuffix(" total"))
    else:
        assert into is not None
        content = for_moodle(
            scores, into, column, None if comments is None else Comments(texts, comments)
        )
    write_atomically(out, content)
    return scores


@contextmanager
def _exporting(path: Path, out: Path) -> Iterator[GradingFolder]:
    """Open a folder and bring its files up to date. One that cannot be written to is copied."""
    if is_own_file(path, out):
        raise UsageError(f"{out} is the grading folder's own. Name another file with --out.")
    with ExitStack() as stack:
        try:
            with ExitStack() as attempt:
                folder = attempt.enter_context(GradingFolder(path))
                attempt.enter_context(folder.locked())
                # An export reads the store, so it need not wait for a spreadsheet to be closed.
                with suppress(HeldOpen):
                    publish(folder)
                stack.push(attempt.pop_all())
        except CannotWrite:
            if out.resolve().is_relative_to(path.resolve()):
                raise
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            copy_inputs(path, copy)
            folder = stack.enter_context(GradingFolder(copy))
            merge_sheets(folder)
        yield folder

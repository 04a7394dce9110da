"""Writes the gradebook, results.json, the HTML pages and the other files of a grading folder.

All are written afresh from the store, and each appears whole or not at all.
"""

import hashlib
import io
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from handrail import __version__
from handrail.course.catalogue import Work
from handrail.course.errors import UsageError
from handrail.files import replacing
from handrail.grading.folder import GradingFolder
from handrail.grading.intake.roster import Learner, learner_token
from handrail.grading.intake.signatures import signature_notes
from handrail.grading.output.feedback import IN_HIDDEN_CHECK, is_hidden, released_lines
from handrail.grading.output.marking_sheet import merge_sheets, sheet_rows
from handrail.grading.scoring import adjustments
from handrail.grading.scoring.equal_work import find_equal_work
from handrail.grading.scoring.results import (
    PARTS,
    ClassSummary,
    GradedAnswer,
    LearnerReport,
    WorkResult,
)
from handrail.grading.scoring.scorer import kept_rules
from handrail.grading.spreadsheets import folded_words, to_cell, write_rows
from handrail.reporting import build_timeline, explain_cause, message_as_html

# Without this mark at its start, Excel reads a CSV file's accents wrongly.
_FOR_EXCEL = "utf-8-sig"
_CHANGES_HEADER = ("learner", "exercise", "before", "after")
# The format of results.json.
FORMAT = 1


@dataclass(frozen=True)
class ScoreChange:
    """A gradebook cell that differs from the last time that the gradebook was written."""

    learner: str
    work: str
    before: str
    after: str


class HeldOpen(UsageError):
    """Another program keeps some files from being replaced. All the others were written."""


def publish(folder: GradingFolder, regrade: bool = False) -> tuple[ClassSummary, list[ScoreChange]]:
    """Merge the edits in marking.csv, then write every file. Hold `folder.locked()` for this.

    Only a `regrade` empties changes.csv, so its list is still there after an export.
    """
    merge_sheets(folder)
    outputs = _Outputs(folder)
    if not folder.adjustments_file.exists():
        with outputs.open(folder.adjustments_file, _FOR_EXCEL) as file:
            write_rows(file, [adjustments.HEADER])
    edits = _edits(folder)
    if folder.marking_sheet.exists():
        # It may have columns of a marker's own, which the new sheet will not.
        shutil.copyfile(folder.marking_sheet, folder.private / "marking.before.csv")
    with outputs.open(folder.marking_sheet, _FOR_EXCEL) as file:
        write_rows(file, sheet_rows(folder))
    summary, changes, notices = ClassSummary(), [], folder.notices
    # The scores are remembered only once their changes are on disk, so a kill loses none.
    with folder.store.transaction():
        for report in _write_reports(folder, outputs, _with_notices(folder, summary)):
            summary.add(report)
            changes += _changes(folder, report)
        page = _templates().get_template("summary.html")
        with outputs.open(folder.path / "summary.html") as file:
            file.write(page.render(summary=summary, assignment=folder.assignment, notices=notices))
        if changes or regrade:
            with outputs.open(folder.path / "changes.csv", _FOR_EXCEL) as file:
                write_rows(file, [_CHANGES_HEADER, *map(astuple, changes)])
        if outputs.held:
            raise HeldOpen(
                f"cannot replace {' and '.join(map(str, outputs.held[:3]))}, which another program "
                "may have open. The other files are up to date. Close it there, and try again."
            )
        folder.store.remember("published", edits)
    return summary, changes


def is_published(folder: GradingFolder) -> bool:
    """Whether the files were written after the last mark, and the last edit of adjustments.csv."""
    edits = _edits(folder)
    # Release 0.1.0 did not note what it wrote, so any mark of its time may be missing.
    return bool(folder.store.setting("published", edits | {"mark": 0}) == edits)


def _edits(folder: GradingFolder) -> dict[str, object]:
    adjusted = folder.adjustments_file.read_bytes() if folder.adjustments_file.exists() else b""
    return {"mark": folder.store.last_mark(), "adjustments": hashlib.sha256(adjusted).hexdigest()}


class _Outputs:
    """Opens a folder's files for writing. `held` lists those that could not be replaced."""

    def __init__(self, folder: GradingFolder) -> None:
        self._folder = folder
        self.held: list[Path] = []

    @contextmanager
    def open(self, path: Path, encoding: str = "utf-8") -> Iterator[io.TextIOWrapper]:
        name = path.name if path.parent == self._folder.path else "page"
        try:
            # These files can be written again from the store, so nothing waits for the disk.
            with (
                replacing(path, self._folder.private / f"draft.{name}", sync=False) as draft,
                draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
            ):
                yield file
        except PermissionError as error:
            # Windows refuses the rename while a spreadsheet has the file open.
            if error.filename2 is None or not os.access(path.parent, os.W_OK):
                raise
            self.held.append(path)


def _with_notices(folder: GradingFolder, summary: ClassSummary) -> Iterator[LearnerReport]:
    """Each report, with the notices that take the whole class to find. `summary` gets them too."""
    learners = list(folder.learners.values())
    signed = signature_notes(folder.store, learners)
    notices = defaultdict(list, {key: [note] for key, note in signed.items()})
    for equal in find_equal_work(folder.store, folder.assignment, learners):
        summary.equal_work.append(str(equal))
        for learner in equal.learners:
            notices[learner.submission].append(equal.note_for(learner))
    for report in folder.reports():
        if note := signed.get(report.learner.submission):
            summary.attention.append((str(report.learner), note))
        yield replace(report, notices=notices.get(report.learner.submission, ()))


def _write_reports(
    folder: GradingFolder, outputs: _Outputs, reports: Iterable[LearnerReport]
) -> Iterator[LearnerReport]:
    """Write each report to the gradebook, results.json and its feedback page, and yield it."""
    feedback = folder.path / "feedback"
    feedback.mkdir(exist_ok=True)
    pages: list[str] = []
    released = folder.released
    head = {"format": FORMAT, "course": __version__, "notices": folder.notices}
    with (
        outputs.open(folder.path / "gradebook.csv", _FOR_EXCEL) as gradebook,
        outputs.open(folder.path / "results.json") as results,
    ):
        write_rows(gradebook, [gradebook_header(folder.assignment)])
        results.write(json.dumps(head).removesuffix("}") + ', "learners": [')
        for report in reports:
            name = page_name(report.learner)
            write_rows(gradebook, [gradebook_row(report)])
            results.write(",\n" if pages else "\n")
            results.write(json.dumps(json_entry(report, f"feedback/{name}")))
            with outputs.open(feedback / name) as page:
                page.write(feedback_page(report, released))
            pages.append(name)
            yield report
        results.write("\n]}\n")
    for name in set(folder.store.setting("pages", [])) - set(pages):
        (feedback / name).unlink(missing_ok=True)
    folder.store.remember("pages", pages)


def _changes(folder: GradingFolder, report: LearnerReport) -> list[ScoreChange]:
    """Store a learner's scores, and return those that differ from the ones stored before."""
    learner, store = report.learner, folder.store
    # Someone who had sent nothing was known by their row of the roster.
    before = store.scores(learner.key) or store.scores(f"roster:{learner.id or learner.name}") or {}
    after = {result.work.name: result.cell for result in report.results}
    store.save_scores(learner.key, before | after)
    changed = [name for name, cell in after.items() if before.get(name, cell) != cell]
    return [ScoreChange(str(learner), name, before[name], after[name]) for name in changed]


def gradebook_header(assignment: Sequence[Work]) -> list[str]:
    totals = [column for part in PARTS for column in (part, f"{part}_max")]
    names = [work.name for work in assignment]
    return ["name", "id", "submission", "late", *names, *totals, "so_far", "notes"]


def gradebook_row(report: LearnerReport) -> list[object]:
    learner = report.learner
    totals = [report.total(needs) for needs in PARTS.values()]
    reasons = [f"{r.work.name}: {r.adjustment.reason}" for r in report.results if r.adjustment]
    return [
        *(learner.name, learner.id, learner.submission),
        "late" if report.late else "",
        *(result.cell for result in report.results),
        *(cell for total in totals for cell in (total.cell, total.max_score)),
        totals[-1].so_far,
        " | ".join(" ".join(note.split()) for note in [*report.notes, *report.notices, *reasons]),
    ]


def json_entry(report: LearnerReport, page: str) -> dict[str, object]:
    learner = report.learner
    totals = {part: report.total(needs) for part, needs in PARTS.items()}
    return {
        "name": learner.name,
        "id": learner.id,
        "submission": learner.submission or None,
        "course": learner.version or None,
        "late": report.late,
        "feedback": page,
        "notes": [*report.notes, *report.notices],
        **{part: {"score": t.score, "max_score": t.max_score} for part, t in totals.items()},
        "results": [_result_json(result) for result in report.results],
    }


def _result_json(result: WorkResult) -> dict[str, object]:
    entry: dict[str, object] = {
        "name": result.work.name,
        "status": result.status,
        "score": result.score,
        "max_score": result.max_score,
        "so_far": result.so_far,
        "needs": result.work.needs,
        "message": result.message,
        "file": result.filename or None,
        "late": result.late,
    }
    if result.adjustment:
        entry |= {"excused": result.excused, "reason": result.adjustment.reason}
    if result.verdict:
        broken = [story.rule.name for story in result.verdict.stories]
        entry |= {"kept": kept_rules(result.verdict), "broken": broken}
    if result.credit:
        entry |= {"gained": result.credit.gained, "lost": result.credit.lost}
    if result.answers:
        entry["questions"] = [_answer_json(answer) for answer in result.answers]
    return entry


def _answer_json(answer: GradedAnswer) -> dict[str, object]:
    marked = {"comment": answer.mark.comment, "flag": answer.mark.flag} if answer.mark else {}
    return {
        "id": answer.question.id,
        "status": answer.status,
        "score": answer.score,
        "max_score": answer.question.points,
        **marked,
    }


def page_name(learner: Learner) -> str:
    """A feedback page's file name: safe on any file system, and different for namesakes."""
    words = "-".join(folded_words(f"{learner.name} {learner.id or ''}"))[:50]
    return f"{words or 'learner'}-{learner_token(learner.key)[:8]}.html"


def feedback_page(report: LearnerReport, released: Collection[str] = ()) -> str:
    """One learner's page, as a single file with no script, so that it is safe to mail.

    It never shows a key or a model answer. `released` says what else it may: see `Release`.
    """
    return _templates().get_template("feedback.html").render(report=report, released=released)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {
        "points": to_cell,
        "with_code": lambda text: Markup(message_as_html(text)),
        "timeline": build_timeline,
        "explain_cause": explain_cause,
    }
    templates.globals |= {
        "version": __version__,
        "parts": PARTS,
        "is_hidden": is_hidden,
        "in_hidden_check": IN_HIDDEN_CHECK,
        "released_lines": released_lines,
    }
    return templates

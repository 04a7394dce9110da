"""Writes a grading folder's files afresh from its store. Each appears whole or not at all."""

import io
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from handrail import __version__
from handrail.course.errors import UsageError
from handrail.grading import adjustments, records
from handrail.grading.folder import GradingFolder
from handrail.grading.marking_sheet import merge_sheets, sheet_rows
from handrail.grading.pages import feedback_page, page_name, summary_page
from handrail.grading.results import Report
from handrail.grading.summary import Summary
from handrail.grading.tables import write_rows

# Without this mark at its start, Excel reads a CSV file's accents wrongly.
_FOR_EXCEL = "utf-8-sig"
_CHANGES_HEADER = ("learner", "exercise", "before", "after")


@dataclass(frozen=True)
class Change:
    learner: str
    work: str
    before: str
    after: str


def publish(folder: GradingFolder, regrade: bool = False) -> tuple[Summary, list[Change]]:
    """Take in edits to marking.csv, then write everything. Hold `folder.locked()` for this.

    Only a `regrade` empties changes.csv, so its list is still there after an export.
    """
    merge_sheets(folder)
    if not folder.adjustments and not folder.adjustments_file.exists():
        with _replacing(folder, folder.adjustments_file, _FOR_EXCEL) as file:
            write_rows(file, [adjustments.HEADER])
    if folder.marking_sheet.exists():
        # It may have columns of a marker's own, which the new sheet will not.
        shutil.copyfile(folder.marking_sheet, folder.private / "marking.before.csv")
    with _replacing(folder, folder.marking_sheet, _FOR_EXCEL) as file:
        write_rows(file, sheet_rows(folder))
    summary, changes = Summary(), []
    # The scores are remembered only once their changes are on disk, so a kill loses none.
    with folder.store.transaction():
        for report in _written(folder):
            summary.add(report)
            changes += _changes(folder, report)
        with _replacing(folder, folder.path / "summary.html") as file:
            file.write(
                summary_page(summary, folder.assignment, folder.store.setting("notices", []))
            )
        if changes or regrade:
            with _replacing(folder, folder.path / "changes.csv", _FOR_EXCEL) as file:
                write_rows(file, [_CHANGES_HEADER, *map(astuple, changes)])
    return summary, changes


def _written(folder: GradingFolder) -> Iterator[Report]:
    """Each report, once it is in the gradebook, in results.json and on its page."""
    feedback = folder.path / "feedback"
    feedback.mkdir(exist_ok=True)
    pages: list[str] = []
    head = {
        "format": records.FORMAT,
        "course": __version__,
        "notices": folder.store.setting("notices", []),
    }
    with (
        _replacing(folder, folder.path / "gradebook.csv", _FOR_EXCEL) as gradebook,
        _replacing(folder, folder.path / "results.json") as results,
    ):
        write_rows(gradebook, [records.gradebook_header(folder.assignment)])
        results.write(json.dumps(head).removesuffix("}") + ', "learners": [')
        for report in folder.reports():
            name = page_name(report.learner)
            write_rows(gradebook, [records.gradebook_row(report)])
            results.write(",\n" if pages else "\n")
            results.write(json.dumps(records.json_entry(report, f"feedback/{name}")))
            with _replacing(folder, feedback / name) as page:
                page.write(feedback_page(report))
            pages.append(name)
            yield report
        results.write("\n]}\n")
    for name in set(folder.store.setting("pages", [])) - set(pages):
        (feedback / name).unlink(missing_ok=True)
    folder.store.remember("pages", pages)


def _changes(folder: GradingFolder, report: Report) -> list[Change]:
    learner = report.learner
    row = folder.store.run("SELECT cells FROM scores WHERE learner = ?", learner.key).fetchone()
    if row is None:
        # Someone who had sent nothing was known by their row of the roster.
        absent = f"roster:{learner.id or learner.name}"
        row = folder.store.run("SELECT cells FROM scores WHERE learner = ?", absent).fetchone()
    before = json.loads(row["cells"]) if row else {}
    after = {result.work.name: result.cell for result in report.results}
    folder.store.run("REPLACE INTO scores VALUES (?, ?)", learner.key, json.dumps(before | after))
    changed = [name for name, cell in after.items() if before.get(name, cell) != cell]
    return [Change(str(learner), name, before[name], after[name]) for name in changed]


@contextmanager
def _replacing(
    folder: GradingFolder, path: Path, encoding: str = "utf-8"
) -> Iterator[io.TextIOWrapper]:
    draft = folder.private / f"draft.{path.name if path.parent == folder.path else 'page'}"
    with draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
        yield file
    try:
        draft.replace(path)
    except PermissionError as error:
        raise UsageError(f"cannot replace {path}. Close it, and run this again.") from error

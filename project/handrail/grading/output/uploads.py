"""Writes results for other services: Canvas's and Moodle's own CSV files, and JUnit XML."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from handrail.course.errors import UsageError
from handrail.grading.intake.names import joined
from handrail.grading.intake.roster import Learner
from handrail.grading.output.feedback import result_text
from handrail.grading.output.moodle_comments import Comments
from handrail.grading.output.placing import (
    NUMBER,
    PlatformRow,
    PlatformScores,
    ScoreFormat,
    read_number,
)
from handrail.grading.scoring.results import LearnerReport, WorkResult
from handrail.grading.spreadsheets import CsvTable, folded_words, read_table, to_cell
from handrail.reporting import Case, junit_xml
from handrail.runner.verdict import Status
from handrail.shell import quote

CANVAS_HEADER = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")

_PARTICIPANT = re.compile(r"[^0-9]+([0-9]+)\s*")
# Canvas's import passes over any column whose heading holds one of these.
_DROPPED_BY_CANVAS = re.compile("(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
_ABOUT_THE_LEARNER = (*CANVAS_HEADER, "LastName", "FirstName", "Integration ID", "Root Account")


def for_canvas(scores: PlatformScores, into: Path | None, column: str) -> bytes:
    """Canvas's gradebook export `into`, or a new one, with the scores in one column."""
    if into:
        wanted = "the columns Student and ID, as Canvas exports them under Grades"
        table = read_table(into, lambda row: int(["id"] in map(folded_words, row[1:])), wanted)
        learners = None
    else:
        learners = scores.owned()
        table = _new_canvas_table(scores, learners)
    header = table.rows[table.header]
    at = _canvas_column(scores, header, into, column)
    body = [row for row in table.rows[table.header + 1 :] if "".join(row).strip()]
    for row in body:
        row += [""] * (len(header) - len(row))
    possible = next((row for row in body if "pointspossible" in map(joined, row)), None)
    out_of = float(scores.most)
    if possible and NUMBER.fullmatch(possible[at].strip()):
        out_of = read_number(possible[at]) or out_of
    elif possible and not possible[at].strip():
        possible[at] = to_cell(out_of)
    scores.note_scaling(out_of)
    comma = table.delimiter == ";" or any("," in cell for cell in (possible or [])[1:])
    people = [row for row in body if row is not possible and str(_canvas_row(header, row))]
    placed = learners or scores.place([_canvas_row(header, row) for row in people], "canvas")
    for row, learner in zip(people, placed, strict=True):
        if learner:
            row[at] = scores.fill(learner, row[at], ScoreFormat(out_of, comma, excused="EX"))
    return _encode(table)


def _new_canvas_table(scores: PlatformScores, learners: list[Learner]) -> CsvTable:
    # To Canvas, a number of Moodle's would be somebody else.
    ids = [None if each.submission.startswith("moodle:") else each.id for each in learners]
    if not all(ids):
        scores.notices.append("Some learners have no Canvas id. Use --into with Canvas's export.")
    if any(total.score is None or not total.judged for total in scores.totals.values()):
        scores.notices.append(
            "Canvas would replace a grade that it has with a blank or a 0 from this file. If the "
            "column has grades, use --into with Canvas's export."
        )
    rows = [[to_cell(each.name), to_cell(n)] for each, n in zip(learners, ids, strict=True)]
    return CsvTable([list(CANVAS_HEADER), ["    Points Possible"], *rows], 0, ",", False)


def _canvas_column(
    scores: PlatformScores, header: list[str], into: Path | None, column: str
) -> int:
    """The place of the column that takes the scores. It is added if it is not there."""
    if joined(column) in map(joined, _ABOUT_THE_LEARNER):
        raise UsageError(f"{column!r} says who a learner is. Name an assignment with --column.")
    # Canvas writes an assignment's own number after its name.
    names = [folded_words(re.sub(r"\s*[(\uff08][0-9]+[)\uff09]\s*$", "", cell)) for cell in header]
    fits = [
        at
        for at, cell in enumerate(header)
        if folded_words(column) in (names[at], folded_words(cell))
    ]
    if len(fits) > 1:
        raise UsageError(f"{into} has two such columns. Try: --column {quote(header[fits[0]])}")
    if not fits:
        header.append(to_cell(column))
    if into and not fits:
        scores.notices.append(
            f"{into} has no column {column!r}, so one was added. To fill in one that it has, "
            "name it with --column."
        )
    at = fits[0] if fits else len(header) - 1
    if dropped := _DROPPED_BY_CANVAS.search(header[at]):
        scores.notices.append(
            f"Canvas will drop the column {header[at]!r} on import, because its name has "
            f"{dropped[0]!r}. Name another with --column, or rename the assignment."
        )
    return at


def _canvas_row(header: list[str], row: list[str]) -> PlatformRow:
    cells = dict(zip(map(joined, header), row, strict=False))
    in_two = "firstname" in cells and "lastname" in cells
    name = f"{cells['firstname']} {cells['lastname']}" if in_two else cells.get("student", row[0])
    return PlatformRow(cells["id"].strip(), name.strip())


def for_moodle(
    scores: PlatformScores, into: Path, column: str | None, comments: Comments | None = None
) -> bytes:
    """Moodle's grading worksheet `into`, with the scores and any `comments` filled in.

    Moodle translates its headings, so the columns are known by what is in them.
    """
    wanted = "the rows of Moodle's grading worksheet, which start like `Participant 12`"
    table = read_table(into, lambda row: int(_is_participant(row)), wanted)
    people = list(filter(_is_participant, table.rows))
    header = next((row for row in reversed(table.rows[: table.header]) if "".join(row).strip()), [])
    at = _grade_column(into, header, people, column)
    comment_at = comments.find_column(into, header, at) if comments else 0
    keys = [PlatformRow(_PARTICIPANT.sub(r"\1", row[0]), row[1], row[0]) for row in people]
    for row, learner in zip(people, scores.place(keys, "moodle"), strict=True):
        if learner:
            style = ScoreFormat(read_number(row[at + 1]), "," in row[at + 1], excused="")
            row[at] = scores.fill(learner, row[at], style)
        if learner and comments:
            row += [""] * (len(header) - len(row))
            row[comment_at] = comments.fill(learner, row[comment_at])
    scores.note_scaling(read_number(people[0][at + 1]))
    return _encode(table)


def _is_participant(row: list[str]) -> bool:
    return len(row) > 3 and any(row[1:]) and bool(_PARTICIPANT.fullmatch(row[0]))


def _grade_column(path: Path, header: list[str], people: list[list[str]], named: str | None) -> int:
    """Find the grade column: the one before the maximum grade, which is equal in all rows."""
    columns = [{cell.strip() for cell in cells} for cells in zip(*people, strict=False)]
    maxima = [
        at
        for at, cells in enumerate(columns)
        if at > 2 and len(cells) == 1 and NUMBER.fullmatch(min(cells)) and read_number(min(cells))
    ]
    after_grades = [
        at
        for at in maxima
        if all(cell in ("", "-") or NUMBER.fullmatch(cell) for cell in columns[at - 1])
    ]
    fits = [at - 1 for at in after_grades if at + 1 not in after_grades]
    by_name = [
        at for at, cell in enumerate(header) if folded_words(cell) == folded_words(named or "grade")
    ]
    if named or by_name:
        fits = [at for at in by_name if at + 1 in maxima]
    if len(fits) != 1:
        raise UsageError(
            f"cannot tell which column of {path} takes the grade: it must stand just before the "
            "maximum grade. Grade the assignment by points, and name the column with --column."
        )
    return fits[0]


def _encode(table: CsvTable) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=table.delimiter).writerows(table.rows)
    return text.getvalue().encode("utf-8-sig" if table.has_bom else "utf-8")


def for_junit(reports: Iterable[LearnerReport]) -> bytes:
    """JUnit XML with a suite for each learner. Excused, blocked and pending work is skipped."""
    return junit_xml(
        Case(str(report.learner), result.work.name, _junit_status(result), result_text(result))
        for report in reports
        for result in report.results
    )


def _junit_status(result: WorkResult) -> Status:
    if result.excused:
        return Status.PENDING
    return Status.PASSED if result.score == result.max_score else result.status

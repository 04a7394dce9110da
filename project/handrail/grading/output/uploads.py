"""Writes results for other services: Canvas's and Moodle's own CSV files, and JUnit XML."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from handrail.course.errors import UsageError
from handrail.explore.story import format_steps
from handrail.grading.intake.roster import Learner, name_spellings, normal_id
from handrail.grading.scoring.results import LearnerReport, Total, WorkResult
from handrail.grading.spreadsheets import CsvTable, folded_words, read_table, to_cell
from handrail.reporting import Case, explain_cause, junit_xml
from handrail.runner.verdict import Status

CANVAS_HEADER = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")

_NUMBER = re.compile(r"[0-9]+([.,][0-9]+)?")
_PARTICIPANT = re.compile(r"[^0-9]+([0-9]+)\s*")


@dataclass
class PlatformScores:
    """Each learner's total out of `most`, to fill in. `notices` collects what did not fit."""

    totals: dict[Learner, Total]
    most: int
    notices: list[str] = field(default_factory=list)

    def place(self, rows: list[tuple[str, str]]) -> list[Total | None]:
        """Find the total for each row's (id, name), or None.

        A learner with an id is matched by that, unless the file has none of the class's ids.
        """
        by_id, by_name = defaultdict(list), defaultdict(list)
        for at, (number, name) in enumerate(rows):
            by_id[normal_id(number)].append(at)
            for spelling in name_spellings(name):
                by_name[spelling].append(at)
        same_ids = any(each.id and normal_id(each.id) in by_id for each in self.totals)
        claims = defaultdict(list)
        for learner in self.totals:
            by_name_alone = by_name["".join(folded_words(learner.name))]
            fits = by_id[normal_id(learner.id)] if learner.id and same_ids else by_name_alone
            claims[fits[0] if len(fits) == 1 else -1].append(learner)
        placed: list[Total | None] = [None] * len(rows)
        for at, learners in claims.items():
            matched_by_id = [each for each in learners if each.id and same_ids and each.submitted]
            surest = matched_by_id or learners
            if at >= 0 and len(surest) == 1:
                placed[at] = self.totals[surest[0]]
                learners.remove(surest[0])
            self.notices += [f"{each} fits no one row. Enter it by hand." for each in learners]
        if unplaced := placed.count(None):
            self.notices.append(
                f"No learner here fits {unplaced} of the file's rows, which stay as they were. "
                "To give 0 to those who sent nothing, grade with --roster."
            )
        return placed

    def note_scaling(self, out_of: float) -> None:
        if out_of != self.most:
            self.notices.append(f"Scores were scaled from {self.most} points to {out_of:g}.")

    def cell(self, total: Total, out_of: float, comma: bool, excused: str) -> str:
        """A total scaled to `out_of`, or blank until it is final.

        Someone who is excused from a part gets their share of the rest.
        """
        if total.score is None:
            return ""
        if not total.max_score:
            return excused
        cell = to_cell(total.score / total.max_score * out_of)
        return cell.replace(".", ",") if comma else cell


def for_canvas(scores: PlatformScores, into: Path | None, column: str) -> bytes:
    """Canvas's gradebook export `into`, or a new one, with the scores in one column."""
    table = _canvas_table(scores, into)
    header = table.rows[table.header]
    body = [row for row in table.rows[table.header + 1 :] if "".join(row).strip()]
    # Canvas writes an assignment's own number after its name.
    names = [folded_words(re.sub(r" \([0-9]+\)\s*$", "", cell)) for cell in header]
    fits = [
        at
        for at, cell in enumerate(header)
        if folded_words(column) in (names[at], folded_words(cell))
    ]
    if len(fits) > 1:
        raise UsageError(f"{into} has two such columns. Try: --column {header[fits[0]]!r}")
    if not fits:
        header.append(to_cell(column))
    if into and not fits:
        scores.notices.append(
            f"{into} has no column {column!r}, so one was added. To fill in one that it has, "
            "name it with --column."
        )
    at, id_at = fits[0] if fits else len(header) - 1, names.index(["id"])
    for row in body:
        row += [""] * (len(header) - len(row))
    possible = next((row for row in body if folded_words(row[0]) == ["points", "possible"]), None)
    out_of = float(scores.most)
    if possible and _NUMBER.fullmatch(possible[at].strip()):
        out_of = _number(possible[at]) or out_of
    elif possible:
        possible[at] = to_cell(out_of)
    scores.note_scaling(out_of)
    comma = table.delimiter == ";" or any("," in cell for cell in (possible or [])[1:])
    people = [row for row in body if row is not possible and row[0].strip()]
    for row, total in zip(people, scores.place([(r[id_at], r[0]) for r in people]), strict=True):
        if total:
            row[at] = scores.cell(total, out_of, comma, excused="EX")
    return _encode(table)


def _canvas_table(scores: PlatformScores, into: Path | None) -> CsvTable:
    if into:
        wanted = "the columns Student and ID, as Canvas exports them under Grades"
        return read_table(into, lambda row: int(["id"] in map(folded_words, row[1:])), wanted)
    if not all(learner.id for learner in scores.totals):
        scores.notices.append("Some learners have no Canvas id. Use --into with Canvas's export.")
    rows = [[to_cell(each.name), to_cell(each.id)] for each in scores.totals]
    return CsvTable([list(CANVAS_HEADER), ["    Points Possible"], *rows], 0, ",", False)


def for_moodle(scores: PlatformScores, into: Path, column: str | None) -> bytes:
    """Moodle's grading worksheet `into`, with the scores filled in.

    Moodle translates its headings, so the columns are known by what is in them.
    """
    wanted = "the rows of Moodle's grading worksheet, which start like `Participant 12`"
    table = read_table(into, lambda row: int(_is_participant(row)), wanted)
    people = list(filter(_is_participant, table.rows))
    header = next((row for row in reversed(table.rows[: table.header]) if "".join(row).strip()), [])
    at = _grade_column(into, header, people, column)
    keys = [(_PARTICIPANT.sub(r"\1", row[0]), row[1]) for row in people]
    for row, total in zip(people, scores.place(keys), strict=True):
        if total:
            row[at] = scores.cell(total, _number(row[at + 1]), "," in row[at + 1], excused="")
    scores.note_scaling(_number(people[0][at + 1]))
    return _encode(table)


def _is_participant(row: list[str]) -> bool:
    return len(row) > 3 and any(row[1:]) and bool(_PARTICIPANT.fullmatch(row[0]))


def _grade_column(path: Path, header: list[str], people: list[list[str]], named: str | None) -> int:
    """Find the grade column: the one before the maximum grade, which is equal in all rows."""
    columns = [{cell.strip() for cell in cells} for cells in zip(*people, strict=False)]
    maxima = [
        at
        for at, cells in enumerate(columns)
        if at > 2 and len(cells) == 1 and _NUMBER.fullmatch(min(cells)) and _number(min(cells))
        if all(cell in ("", "-") or _NUMBER.fullmatch(cell) for cell in columns[at - 1])
    ]
    fits = [at - 1 for at in maxima if at + 1 not in maxima]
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


def _number(cell: str) -> float:
    return float(cell.replace(",", "."))


def _encode(table: CsvTable) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=table.delimiter).writerows(table.rows)
    return text.getvalue().encode("utf-8-sig" if table.has_bom else "utf-8")


def result_text(result: WorkResult) -> str:
    """A result as plain text, for the services that show no page."""
    parts = [result.message]
    if result.adjustment:
        parts.append(f"The instructor's score is {result.cell}: {result.adjustment.reason}")
    if result.credit:
        parts.append(str(result.credit))
    if result.verdict and result.verdict.cause:
        parts.append(explain_cause(result.verdict.cause))
    for story in result.verdict.stories if result.verdict else ():
        parts += [f"Broke `{story.rule.name}`: {story.rule.text}", format_steps(story.steps)]
        parts += [explain_cause(story.cause)] if story.cause else []
        parts.append(f"Again: handrail check {result.work.name} --schedule {story.short_schedule}")
    if result.status not in (Status.ERROR, Status.UNTOUCHED):
        parts.append("\n".join(f"{a.question.id}: {a.message}" for a in result.answers))
    return "\n\n".join(filter(None, parts))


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

"""Writes marking.csv, and merges the edits in any copy of it back into the marks.

Each row's `ref` names the answer and the state of its marks when the row was written. So any copy
can come back, sorted or cut down, however old: only what a person changed in it counts.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from handrail.course.errors import UsageError
from handrail.formats import refuse_newer_format
from handrail.grading.folder import GradingFolder
from handrail.grading.intake.roster import learner_token
from handrail.grading.scoring.marks import Mark, answer_digest, current_entries, mark_of
from handrail.grading.spreadsheets import CsvRow, from_cell, read_points, read_rows, to_cell
from handrail.grading.store import MarkEntry

FORMAT = 1
HEADER = (
    *("question", "name", "id", "answer", "mark", "out_of", "comment", "flag"),
    *("ask", "rubric", "model_answer", "ref"),
)

_HEADINGS = {name: (name,) for name in ("question", "mark", "comment", "flag", "ref")}
_REF = re.compile(r"m(?P<format>[0-9]{1,9})-(?P<of>\w+)-(?P<answer>\w+)-(?P<seen>[0-9]{1,15})")


def sheet_rows(folder: GradingFolder) -> Iterator[Sequence[object]]:
    yield HEADER
    for name, question in folder.questions.items():
        rubric = "\n".join(f"[{item.points}] {item.text}" for item in question.rubric)
        for learner, answer in folder.answers(name):
            mark = answer.mark or Mark()
            digest = answer_digest(answer.text)
            yield (
                *(name, learner.name, learner.id, answer.text),
                *(mark.points, question.points, mark.comment, mark.flag),
                *(question.ask, rubric, question.model_answer),
                f"m{FORMAT}-{learner_token(learner.submission)}-{digest}-{mark.seen}",
            )


def merge_sheets(folder: GradingFolder, paths: Sequence[Path] = ()) -> None:
    """Merge the folder's own sheet and those at `paths`. If any row is bad, no mark changes."""
    own = [folder.marking_sheet] if folder.marking_sheet.exists() else []
    keys = {learner_token(key): key for key in folder.store.everyone_received()}
    problems = []
    with folder.store.transaction():
        for path in dict.fromkeys(each.resolve() for each in (*own, *paths)):
            done: dict[tuple[str, str], tuple[str, str]] = {}
            for row in _read_sheet(path):
                try:
                    answer, given = (row["question"], row["ref"]), (row["mark"], row["comment"])
                    if row["ref"] and done.setdefault(answer, given) != given:
                        raise ValueError("an earlier row marks the same answer. Delete one.")
                    _merge_row(folder, row, str(path), keys)
                except ValueError as problem:
                    problems.append(f"{row.where}: {problem}")
        if problems:
            raise UsageError("\n".join([*problems[:20], "No mark was changed."]))


def _read_sheet(path: Path) -> list[CsvRow]:
    wanted = "the columns question, mark and ref, as marking.csv has them"
    try:
        return list(read_rows(path, _HEADINGS, {"question", "mark", "ref"}.issubset, wanted))
    except PermissionError as error:
        raise UsageError(
            f"cannot read {path}, which another program may have locked. Close it there, or check "
            "its permissions, and try again."
        ) from error


def _merge_row(folder: GradingFolder, row: CsvRow, marker: str, keys: dict[str, str]) -> None:
    if not (row["ref"] or row["mark"] or row["comment"]):
        return
    ref = _REF.fullmatch(row["ref"].lower())
    if ref is None:
        raise ValueError("its `ref` is missing or was changed. Copy it from marking.csv.")
    refuse_newer_format("it", int(ref["format"]), FORMAT, ValueError)
    if ref["of"] not in keys:
        raise ValueError(
            "its learner is not in this grading folder. Check --out, or delete the row."
        )
    learner, question, seen = keys[ref["of"]], row["question"].lower(), int(ref["seen"])
    log = folder.store.marks(learner, question)
    if seen and seen not in (entry.number for entry in log):
        # The sheet was written by another grading folder, so all that it holds is new here.
        seen = 0
    shown = mark_of([entry for entry in log if entry.number <= seen], ref["answer"])
    points = _points(folder, row, shown)
    comment = row.cells.get("comment", shown.comment)
    if comment == from_cell(to_cell(shown.comment)):
        comment = shown.comment
    entry = MarkEntry(marker, seen, points, comment, (), ref["answer"])
    confirmed = shown.changed and row.cells.get("flag") == ""
    put_back = points is not None and any((e.marker, e.seen) == (marker, seen) for e in log)
    edited = confirmed or put_back or (points, comment) != (shown.points, shown.comment)
    if shown.conflict and points is None:
        # A comment alone settles nothing.
        entry = replace(entry, seen=0, marker=f"{marker} (comment)")
    if edited and _is_new(entry, log):
        ticked = shown.ticked if points == shown.points else ()
        folder.store.add_mark(learner, question, replace(entry, ticked=ticked))


def _points(folder: GradingFolder, row: CsvRow, shown: Mark) -> float | None:
    if row["mark"] == to_cell(shown.points):
        return shown.points
    question = folder.all_questions.get(row["question"].lower())
    if question is None:
        raise ValueError(f"there is no question {row['question']!r}. Copy it from marking.csv.")
    try:
        return read_points(row["mark"], question.points) if row["mark"] else None
    except ValueError as error:
        raise ValueError(f"that is no mark for {row['question']}. {error}") from error


def _is_new(entry: MarkEntry, log: Sequence[MarkEntry]) -> bool:
    """Whether to add this entry to the log.

    A sheet that is merged twice, even under another name, must not undo what came between.
    """
    same = [e for e in log if replace(e, marker=entry.marker, ticked=(), number=0) == entry]
    if own := [each for each in log if each.marker == entry.marker and each.seen == entry.seen]:
        return own[-1] not in same
    return not same or any(each in current_entries(log) for each in same)

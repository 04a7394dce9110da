"""A report as a row of gradebook.csv, and as an entry of results.json."""

from collections.abc import Sequence

from handrail.course.catalogue import Needs, Work
from handrail.grading.credit import kept_rules
from handrail.grading.results import Answer, Report, Result

FORMAT = 1
PARTS = {"core": Needs.CORE, "framework": Needs.GRAPH, "total": None}


def gradebook_header(assignment: Sequence[Work]) -> list[str]:
    totals = [column for part in PARTS for column in (part, f"{part}_max")]
    names = [work.name for work in assignment]
    return ["name", "id", "submission", "late", *names, *totals, "so_far", "notes"]


def gradebook_row(report: Report) -> list[object]:
    learner = report.learner
    totals = [report.total(needs) for needs in PARTS.values()]
    reasons = [f"{r.work.name}: {r.adjustment.reason}" for r in report.results if r.adjustment]
    return [
        *(learner.name, learner.id, learner.key if learner.submitted else ""),
        "late" if report.late else "",
        *(result.cell for result in report.results),
        *(cell for total in totals for cell in (total.cell, total.max_score)),
        totals[-1].so_far,
        " | ".join(" ".join(note.split()) for note in [*report.notes, *reasons]),
    ]


def json_entry(report: Report, page: str) -> dict[str, object]:
    learner = report.learner
    totals = {part: report.total(needs) for part, needs in PARTS.items()}
    return {
        "name": learner.name,
        "id": learner.id,
        "submission": learner.key if learner.submitted else None,
        "course": learner.version or None,
        "late": report.late,
        "feedback": page,
        "notes": report.notes,
        **{part: {"score": t.score, "max_score": t.max_score} for part, t in totals.items()},
        "results": [_result(result) for result in report.results],
    }


def _result(result: Result) -> dict[str, object]:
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
        entry["questions"] = [_answer(answer) for answer in result.answers]
    return entry


def _answer(answer: Answer) -> dict[str, object]:
    marked = {"comment": answer.mark.comment, "flag": answer.mark.flag} if answer.mark else {}
    return {
        "id": answer.question.id,
        "status": answer.status,
        "score": answer.score,
        "max_score": answer.question.points,
        **marked,
    }

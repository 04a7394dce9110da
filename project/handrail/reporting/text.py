"""Verdicts and graded practice sheets as plain text."""

import textwrap

from handrail.course.catalogue import Exercise
from handrail.course.practice import Kind, Practice, QuestionResult, SheetResult
from handrail.explore.report import counted
from handrail.explore.story import format_steps
from handrail.runner.verdict import Status, Verdict

# Answers are listed in this order, so those that need more work come first.
_LABELS = {
    Status.FAILED: "wrong",
    Status.BLOCKED: "blocked",
    Status.UNTOUCHED: "to do",
    Status.PASSED: "right",
    Status.PENDING: "pending",
}


def explain(exercise: Exercise, verdict: Verdict) -> str:
    """The verdict's message. If a rule broke, also its story and the lesson section to read."""
    story = verdict.story
    if story is None and verdict.steps:
        return f"{verdict.message}\n\n{format_steps(verdict.steps)}"
    if story is None:
        return verdict.message
    notes = [f"Shortest of {counted(verdict.schedules, 'schedule')} tried."]
    notes.append(f"Rule `{story.rule.name}`.")
    if story.rule.see:
        notes.append(f'Lesson {exercise.module.number}, "{story.rule.see}".')
    return f"{verdict.message}\n\n{format_steps(story.steps)}\n\n{' '.join(notes)}"


def next_steps(exercise: Exercise, verdict: Verdict) -> str:
    """The commands that help after a failure."""
    stuck = f"Stuck: handrail hint {exercise.name}"
    if verdict.story is None:
        return stuck
    return (
        f"Again: handrail check {exercise.name} --schedule {verdict.story.schedule}       {stuck}"
    )


def explain_sheet(practice: Practice, sheet: SheetResult) -> str:
    """The sheet's summary, then each answer with its explanation. It never shows a key."""
    if sheet.status in (Status.ERROR, Status.MISSING):
        return sheet.message
    rows = [_row("note", note) for note in sheet.notes]
    for status, label in _LABELS.items():
        results = [each for each in sheet.questions if each.status is status]
        if blank := [each.question.id for each in results if each.left_blank]:
            rows.append(_row(label, ", ".join(blank)))
        rows += [_row(label, *_answer_paragraphs(each)) for each in results if not each.left_blank]
    if any(each.answer and each.question.model_answer for each in sheet.questions):
        rows += ["", f"Compare what you wrote with the rubric: handrail solution {practice.name}"]
    return "\n".join([sheet.message, "", *rows])


def _answer_paragraphs(result: QuestionResult) -> list[str]:
    head = result.question.id
    if result.answer and result.question.kind is not Kind.WRITTEN:
        head += f": {' '.join(result.answer.split())[:160]}"
    return [head, *(" ".join(result.explanation.split()) or result.message).splitlines()]


def _row(label: str, *paragraphs: str) -> str:
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 68)]
    return f"  {label:<9}" + f"\n{'':<11}".join(lines)

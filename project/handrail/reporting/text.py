"""A verdict in the words that a learner reads, wherever they read them."""

import textwrap

from handrail.course.catalogue import Exercise
from handrail.course.practice import Kind, Practice, QuestionResult, SheetResult
from handrail.course.practice.grades import UNANSWERED
from handrail.explore.report import counted
from handrail.explore.story import format_steps
from handrail.runner.verdict import Status, Verdict

# In the order of telling: what needs the learner comes first.
_MARKS = {
    Status.FAILED: "wrong",
    Status.BLOCKED: "blocked",
    Status.UNTOUCHED: "to do",
    Status.PASSED: "right",
    Status.PENDING: "pending",
}


def explain(exercise: Exercise, verdict: Verdict) -> str:
    """The message, then the story and the place in the lesson, if a rule broke."""
    story = verdict.story
    if story is None:
        return (
            f"{verdict.message}\n\n{format_steps(verdict.steps)}"
            if verdict.steps
            else verdict.message
        )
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
    """The tally, then each answer with its explanation. No key is told."""
    if sheet.status in (Status.ERROR, Status.MISSING):
        return sheet.message
    rows = [_row("note", note) for note in sheet.notes]
    for status, mark in _MARKS.items():
        results = [each for each in sheet.questions if each.status is status]
        if blank := [each.question.id for each in results if each.message == UNANSWERED]:
            rows.append(_row(mark, ", ".join(blank)))
        rows += [_row(mark, *_told(each)) for each in results if each.message != UNANSWERED]
    if any(each.answer and each.question.model_answer for each in sheet.questions):
        rows += ["", f"Compare what you wrote with the rubric: handrail solution {practice.name}"]
    return "\n".join([sheet.message, "", *rows])


def _told(result: QuestionResult) -> list[str]:
    head = result.question.id
    if result.answer and result.question.kind is not Kind.WRITTEN:
        head += f": {' '.join(result.answer.split())[:160]}"
    return [head, *(" ".join(result.explanation.split()) or result.message).splitlines()]


def _row(mark: str, *paragraphs: str) -> str:
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 68)]
    return f"  {mark:<9}" + f"\n{'':<11}".join(lines)

"""Decides what feedback may reveal, and words it as plain text. feedback.html is the page."""

from collections.abc import Collection, Iterator
from enum import StrEnum

from handrail.course.practice import Kind
from handrail.explore import Story
from handrail.explore.story import format_steps
from handrail.grading.scoring.results import GradedAnswer, LearnerReport, WorkResult
from handrail.grading.spreadsheets import to_cell
from handrail.reporting import explain_cause
from handrail.runner.verdict import Status

IN_HIDDEN_CHECK = "This happened in a check that was not handed out."


class Release(StrEnum):
    """What feedback leaves out until the instructor releases it, since it may be set again."""

    EXPLANATIONS = "explanations"
    RUBRIC = "rubric"
    HIDDEN = "hidden"


def is_hidden(result: WorkResult, story: Story) -> bool:
    return result.verdict is not None and story.rule.name in result.verdict.hidden


def released_lines(answer: GradedAnswer, released: Collection[str]) -> Iterator[str]:
    """Why an answer lost points, as far as the instructor lets learners know."""
    question, mark = answer.question, answer.mark
    if answer.status is not Status.FAILED or not answer.text:
        return
    if Release.EXPLANATIONS in released and question.explanation:
        yield f"Explanation: {question.explanation}"
    if Release.RUBRIC not in released or mark is None or question.kind is not Kind.WRITTEN:
        return
    # A mark that was typed in does not say which items it is for, and nor does a mark for an
    # earlier answer.
    known = not mark.changed and (mark.ticked or not answer.score)
    for at, item in enumerate(question.rubric):
        if not known:
            yield f"In the rubric ({item.points}): {item.text}"
        elif (at in mark.ticked) == (item.points < 0):
            yield f"{'Deducted' if item.points < 0 else 'Missed'} ({item.points}): {item.text}"


def result_text(result: WorkResult, released: Collection[str] = (), steps: bool = True) -> str:
    """A result as plain text, for the services that show no page. `steps` tells each story."""
    parts = [result.message]
    if result.adjustment:
        parts.append(f"The instructor's score is {result.cell}: {result.adjustment.reason}")
    if result.credit:
        parts.append(str(result.credit))
    if result.verdict and result.verdict.cause:
        parts.append(explain_cause(result.verdict.cause))
    for story in result.verdict.stories if result.verdict else ():
        hidden = is_hidden(result, story)
        parts.append(f"Broke `{story.rule.name}`: {story.rule.text}")
        if steps and (not hidden or Release.HIDDEN in released):
            parts += [format_steps(story.steps), explain_cause(story.cause) if story.cause else ""]
        again = f"Again: handrail check {result.work.name} --schedule {story.short_schedule}"
        parts.append(IN_HIDDEN_CHECK if hidden else again)
    if result.status not in (Status.ERROR, Status.UNTOUCHED):
        parts.append("\n".join(_answer_text(answer, released) for answer in result.answers))
    return "\n\n".join(filter(None, parts))


def _answer_text(answer: GradedAnswer, released: Collection[str]) -> str:
    lines = [f"{answer.question.id}: {answer.message}"]
    if answer.mark and answer.score is not None:
        lines[0] += f", {to_cell(answer.score)} / {answer.question.points}"
    if answer.mark and answer.mark.comment and not answer.mark.conflict:
        lines.append(f"Comment: {answer.mark.comment}")
    return "\n  ".join([*lines, *released_lines(answer, released)])


def report_text(report: LearnerReport, released: Collection[str], steps: bool = True) -> str:
    """All of a learner's feedback as plain text."""
    total = report.total()
    so_far = " so far" if total.score is None else ""
    parts = [f"Total: {to_cell(total.so_far)}{so_far} / {total.max_score}"]
    parts += report.learner.about_files
    for result in report.results:
        out_of = "" if result.excused else f" / {result.max_score}"
        heading = f"== {result.work.name}: {result.cell}{out_of}"
        parts.append(f"{heading}\n{result_text(result, released, steps)}")
    return "\n\n".join(parts) + "\n"

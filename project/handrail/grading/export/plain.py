"""A result as plain text, for the services that show no page."""

from collections.abc import Iterable

from handrail.explore.story import format_steps
from handrail.grading.results import Report, Result
from handrail.reporting.junit import Case, junit_xml
from handrail.runner.verdict import Status


def result_text(result: Result) -> str:
    parts = [result.message]
    if result.adjustment:
        parts.append(f"The instructor's score is {result.cell}: {result.adjustment.reason}")
    if result.credit:
        parts.append(str(result.credit))
    for story in result.verdict.stories if result.verdict else ():
        parts += [f"Broke `{story.rule.name}`: {story.rule.text}", format_steps(story.steps)]
        parts.append(f"Again: handrail check {result.work.name} --schedule {story.schedule}")
    if result.status not in (Status.ERROR, Status.UNTOUCHED):
        parts.append("\n".join(f"{a.question.id}: {a.message}" for a in result.answers))
    return "\n\n".join(filter(None, parts))


def for_junit(reports: Iterable[Report]) -> bytes:
    """A suite for each learner. Excused work is skipped, as blocked and pending work is."""
    return junit_xml(
        Case(str(report.learner), result.work.name, _status(result), result_text(result))
        for report in reports
        for result in report.results
    )


def _status(result: Result) -> Status:
    if result.excused:
        return Status.PENDING
    return Status.PASSED if result.score == result.max_score else result.status

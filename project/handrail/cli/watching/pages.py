"""What `watch` says about a result."""

from itertools import pairwise

from handrail.cli.display import MENDABLE, headline
from handrail.cli.terminal import inert, paint
from handrail.cli.watching.background import Answer
from handrail.course.practice import Practice, SheetResult
from handrail.course.status import FINISHED
from handrail.reporting.text import explain, explain_sheet

_ONWARD = "Press n when you are ready for the next."


def verdict_page(answer: Answer) -> str:
    exercise, verdict = answer.exercise, answer.verdict
    told = explain(exercise, verdict)
    if not answer.final:
        label = paint("First look, at one fault only. The full check is running.", "pending")
        # The word PASSED is kept for the verdict that counts.
        return f"{label}\nSo far, {inert(told)}."
    page = headline(verdict.status, exercise.name, told)
    if verdict.passed:
        return f"{page}\n\n{reflow(exercise.debrief)}\n\n{_ONWARD}"
    if verdict.story:
        again = f"handrail check {exercise.name} --schedule {verdict.story.schedule} --debug"
        return f"{page}\nWith your prints: {again}"
    return f"{page}\n\nMend it and save." if verdict.status in MENDABLE else page


def sheet_page(practice: Practice, sheet: SheetResult) -> str:
    page = headline(sheet.status, practice.name, explain_sheet(practice, sheet))
    return f"{page}\n\n{_ONWARD}" if sheet.status in FINISHED else page


def reflow(text: str) -> str:
    """Join the lines of each paragraph of prose, so that the screen can break them afresh."""
    lines = text.split("\n")
    joined = lines[0]
    for before, line in pairwise(lines):
        prose = len(before) > 60 and before[0] != " " and line[:1] not in ("", " ", "-")
        joined += (" " if prose else "\n") + line
    return joined

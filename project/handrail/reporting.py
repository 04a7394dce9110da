"""Verdicts, stories and graded sheets as plain text, as a timeline or as JUnit XML."""

import html
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from handrail.course.advice import Passage, passage_about
from handrail.course.catalogue import Exercise
from handrail.course.practice import Kind, Practice, QuestionResult, SheetResult
from handrail.explore import Lane, Step, Story
from handrail.explore.report import counted
from handrail.explore.story import Cause, format_steps, steps_to_show
from handrail.runner.verdict import Status, Verdict

# Answers are listed in this order, so those that need more work come first.
_LABELS = {
    Status.FAILED: "wrong",
    Status.BLOCKED: "blocked",
    Status.UNTOUCHED: "to do",
    Status.PASSED: "right",
    Status.PENDING: "pending",
}
LANE_TITLES = {Lane.CODE: "Code", Lane.STORE: "Stores", Lane.OUTSIDE: "Reviewer and world"}

# Prose fits a terminal of 80 columns, which would otherwise break its lines a second time.
PROSE_WIDTH = 78
# A run that never ends is cut off at 2,000 steps. Only this many at each end are shown.
FIRST_STEPS, LAST_STEPS = 20, 40
LONGEST_STEP = 1200
# Blocked and pending work is reported as skipped. Work that was never done is a failure.
_JUNIT_TAGS = {
    Status.PASSED: None,
    Status.FAILED: "failure",
    Status.UNTOUCHED: "failure",
    Status.MISSING: "failure",
    Status.TIMEOUT: "failure",
    Status.ERROR: "error",
    Status.BLOCKED: "skipped",
    Status.PENDING: "skipped",
}
# Quoted text and indented lines come from a learner or an input, so their backticks stay.
_QUOTED_OR_CODE = re.compile(
    r"""(?<!\w)'[^'\n]*'|"[^"\n]*"|^ {4}.*|(?<!`)`(?P<code>[^`\n]+)`(?!`)""", re.MULTILINE
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def explain(exercise: Exercise, verdict: Verdict) -> str:
    """The verdict's message, with its story, any likely cause, and the lesson section to read."""
    story = verdict.story
    steps, cause = (story.steps, story.cause) if story else (verdict.steps, verdict.cause)
    paragraphs = [verdict.message]
    if steps:
        paragraphs.append(format_steps(steps))
    if cause:
        paragraphs.append(explain_cause(cause))
    if story:
        paragraphs.append(_about_the_story(exercise, story, verdict.schedules))
    return "\n\n".join(paragraphs)


def explain_cause(cause: Cause) -> str:
    """The likely cause of an exception, and on a line of its own what to read about it."""
    text = textwrap.fill(str(cause), PROSE_WIDTH, break_on_hyphens=False)
    passage = passage_about(cause.kind)
    return f"{text}\nSee {passage}: handrail read {passage.page.name}" if passage else text


def _about_the_story(exercise: Exercise, story: Story, schedules: int) -> str:
    note = f"Shortest of {counted(schedules, 'schedule')} tried. Rule `{story.rule.name}`."
    if not story.rule.see:
        return note
    part = exercise.module.part_for(story.rule.see)
    command = "" if part.is_whole_lesson else f" (handrail read {part.name})"
    return f"{note} {Passage(part, story.rule.see)}{command}."


def next_steps(exercise: Exercise, verdict: Verdict) -> str:
    """The commands that help after a failure."""
    stuck = f"Stuck: handrail hint {exercise.name}"
    if verdict.story is None:
        return stuck
    again = f"handrail check {exercise.name} --schedule {verdict.story.short_schedule}"
    return f"Again: {again}       {stuck}"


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


def split_at_code(message: str) -> list[str]:
    """A message in pieces: plain text and what stood in backticks, by turns."""
    pieces, start = [], 0
    for found in _QUOTED_OR_CODE.finditer(message):
        if found["code"]:
            pieces += [message[start : found.start()], found["code"]]
            start = found.end()
    return [*pieces, message[start:]]


def message_as_html(message: str) -> str:
    """A message as escaped HTML, in which what stood in backticks is code."""
    pieces = enumerate(map(html.escape, split_at_code(message)))
    return "".join(f"<code>{piece}</code>" if place % 2 else piece for place, piece in pieces)


@dataclass(frozen=True)
class TimelineRow:
    """One step, after `skipped` that are left out. `line` is in the learner's file, or 0."""

    number: int
    step: Step
    skipped: int
    line: int
    state_changed: bool

    @property
    def pieces(self) -> list[str]:
        """The step's text, cut to a length that a table can hold, and split at its code."""
        text = self.step.text
        return split_at_code(text[:LONGEST_STEP] + "..." * (len(text) > LONGEST_STEP))


@dataclass(frozen=True)
class Timeline:
    """A story as a table. Its last row says how the rule broke.

    `lanes` gives each lane's title, and whether any step is in it.
    """

    rows: Sequence[TimelineRow]
    lanes: dict[Lane, tuple[str, bool]]

    @property
    def has_state(self) -> bool:
        return any(row.step.state for row in self.rows)

    @property
    def lines(self) -> set[int]:
        """The lines of the learner's file that took a step."""
        return {row.line for row in self.rows if row.line}

    @property
    def last_line(self) -> int:
        """Where the learner's code was when the rule broke, or 0 if that is not known.

        An earlier step's line will not do: code that takes no step may have run since.
        """
        return self.rows[-1].line if self.rows else 0


def build_timeline(steps: Sequence[Step], path: str) -> Timeline:
    """Lay out a story's steps. `path` is the learner's file, as the steps name it."""
    rows: list[TimelineRow] = []
    for index in steps_to_show(steps, FIRST_STEPS, LAST_STEPS):
        step = steps[index]
        last_number, last_state = (rows[-1].number, rows[-1].step.state) if rows else (0, "")
        skipped, state_changed = index - last_number, step.state != last_state
        rows.append(TimelineRow(index + 1, step, skipped, _line(step, path), state_changed))
    acting = {row.step.lane for row in rows[:-1]}
    return Timeline(rows, {lane: (title, lane in acting) for lane, title in LANE_TITLES.items()})


def _line(step: Step, path: str) -> int:
    raised_at = re.fullmatch(rf"{re.escape(path)}:([0-9]{{1,9}})", step.where)
    return int(raised_at[1]) if raised_at else step.line


@dataclass(frozen=True)
class Case:
    """One JUnit test case. `suite` groups them: by module for a learner, by learner for a class."""

    suite: str
    name: str
    status: Status
    message: str = ""


def junit_xml(cases: Iterable[Case]) -> bytes:
    """A whole XML document, in UTF-8, with a test suite for each `suite` of the cases."""
    # XML is slow to import, and most commands do without.
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    root = Element("testsuites", name="handrail")
    suites: dict[str, Element] = {}
    for case in cases:
        suite, name, message = map(_xml_safe, (case.suite, case.name, case.message))
        if case.suite not in suites:
            suites[case.suite] = SubElement(root, "testsuite", name=suite)
        element = SubElement(suites[case.suite], "testcase", classname=suite, name=name)
        if tag := _JUNIT_TAGS[case.status]:
            headline = f"{case.status}: {message}".partition("\n")[0]
            SubElement(element, tag, message=headline).text = message
    for element in (root, *suites.values()):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            element.set(total, str(len(element.findall(f".//{tag}"))))
    indent(root)
    xml: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _xml_safe(text: str) -> str:
    """Escape the characters that XML cannot hold. ElementTree would write them as they are."""
    return _NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)

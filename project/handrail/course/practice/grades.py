"""Grades a sheet from its bytes alone, so a learner and their instructor get the same result."""

from collections import Counter
from dataclasses import dataclass

from handrail.course.catalogue import Practice, missing_message
from handrail.course.errors import did_you_mean
from handrail.course.practice.answers import as_text, chosen, same_value
from handrail.course.practice.evidence import Blocker, read_record
from handrail.course.practice.sheet import SheetError, parse_sheet
from handrail.course.questions import Kind, Question
from handrail.runner.verdict import Status

_LONGEST_ANSWER = 5_000
_WORDS = {
    Status.PASSED: "right",
    Status.FAILED: "wrong",
    Status.UNTOUCHED: "unanswered",
    Status.BLOCKED: "blocked",
    Status.PENDING: "for an instructor",
}


@dataclass(frozen=True)
class QuestionResult:
    """One graded answer. `explanation` is given only once the learner has really answered."""

    question: Question
    status: Status
    answer: str = ""
    message: str = ""
    explanation: str = ""
    # Its line is in the sheet and is empty, so there is nothing more to say about it.
    left_blank: bool = False

    @property
    def score(self) -> int | None:
        """None while a person has yet to mark it: unmarked is not zero."""
        if self.status is Status.PENDING:
            return None
        return self.max_score if self.status is Status.PASSED else 0

    @property
    def max_score(self) -> int:
        return self.question.points


@dataclass(frozen=True)
class SheetResult:
    """A graded sheet, with a result for every question. `notes` are about stray lines."""

    status: Status
    message: str
    questions: tuple[QuestionResult, ...]
    notes: tuple[str, ...] = ()

    @property
    def score(self) -> int:
        """The points earned so far, without those that are pending."""
        return sum(result.score or 0 for result in self.questions)

    @property
    def max_score(self) -> int:
        return sum(result.max_score for result in self.questions)


def grade(practice: Practice, sheet: bytes | None) -> SheetResult:
    """Grade any bytes without raising. None stands for a sheet that is not there."""
    if sheet is None:
        return _ungraded(practice, Status.MISSING, missing_message(practice))
    try:
        answers = parse_sheet(sheet)
    except SheetError as error:
        return _ungraded(practice, Status.ERROR, f"cannot read {practice.path}: {error}")
    results = tuple(_result(each, answers.get(each.id)) for each in practice.questions)
    ids = [question.id for question in practice.questions]
    notes = tuple(
        f"there is no question {typed[:80]!r}.{did_you_mean(typed, ids) or ' Delete its line.'}"
        for typed in [typed for typed in answers if typed not in ids][:10]
    )
    counts = Counter(result.status for result in results)
    if set(counts) == {Status.UNTOUCHED} and not notes:
        return SheetResult(Status.UNTOUCHED, "no question is answered yet", results)
    summary = ", ".join(f"{counts[each]} {word}" for each, word in _WORDS.items() if counts[each])
    return SheetResult(_overall(set(counts)), summary, results, notes)


def _ungraded(practice: Practice, status: Status, message: str) -> SheetResult:
    return SheetResult(
        status, message, tuple(QuestionResult(q, status) for q in practice.questions)
    )


def _overall(found: set[Status]) -> Status:
    if found & {Status.FAILED, Status.UNTOUCHED}:
        return Status.FAILED
    return next(each for each in (Status.BLOCKED, Status.PENDING, Status.PASSED) if each in found)


def _result(question: Question, answer: object) -> QuestionResult:
    text = "[]" if answer == [] and question.kind is Kind.VALUE else as_text(answer)
    if answer is None or not text:
        message = _unanswered(question, answer)
        left_blank = answer is not None and question.kind is not Kind.EVIDENCE
        return QuestionResult(question, Status.UNTOUCHED, "", message, left_blank=left_blank)
    if question.kind is Kind.EVIDENCE:
        return _evidence(question, answer)
    if question.kind is Kind.WRITTEN:
        return QuestionResult(question, Status.PENDING, text, "an instructor marks this")
    if len(text) > _LONGEST_ANSWER + len(str(question.key)):
        return QuestionResult(question, Status.FAILED, text, "that is far too long. Shorten it.")
    if question.kind is Kind.CHOICE and (misfit := _misfit(question, answer)):
        return QuestionResult(question, Status.FAILED, text, misfit)
    if question.key is None:
        return QuestionResult(question, Status.PENDING, text, "your instructor has the key")
    if question.kind is Kind.CHOICE:
        right = chosen(question, answer) == question.key
    else:
        right = same_value(question.key, answer, question.ask)
    status, message = (Status.PASSED, "right") if right else (Status.FAILED, "not right")
    return QuestionResult(question, status, text, message, question.explanation)


def _unanswered(question: Question, answer: object) -> str:
    if question.kind is Kind.EVIDENCE:
        return "not recorded yet. Run: handrail evidence"
    if answer is None:
        options = (f"{letter}) {text}" for letter, text in question.options)
        asked = "\n".join([question.ask, *options])
        return f'not in your sheet. Add the line {question.id} = "" and answer: {asked}'
    return "not answered yet"


def _misfit(question: Question, answer: object) -> str:
    letters = chosen(question, answer)
    offered = ", ".join(letter for letter, _ in question.options)
    if letters is None:
        return f"that is not among the options. Choose from {offered}."
    if len(letters) > 1 and not question.several:
        return f"only one option is right. Choose one of {offered}."
    return ""


def _evidence(question: Question, answer: object) -> QuestionResult:
    record = read_record(answer)
    if record is None:
        message = "this is not a record of a run. Let the command write it: handrail evidence"
        return QuestionResult(question, Status.FAILED, as_text(answer), message)
    if isinstance(record, Blocker):
        message = "the blocker is recorded, and no run is claimed. Once mended: handrail evidence"
        return QuestionResult(question, Status.BLOCKED, str(record), message)
    if not record.clean:
        message = "every test must run and pass. See `handrail doctor`, then: handrail evidence"
        return QuestionResult(question, Status.FAILED, str(record), message)
    return QuestionResult(question, Status.PASSED, str(record), "recorded")

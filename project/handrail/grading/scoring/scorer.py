"""Scores one learner's exercise or sheet from the stored files, verdicts and marks."""

from collections.abc import Sequence
from dataclasses import replace

from handrail.course import practice
from handrail.course.catalogue import Exercise, Work
from handrail.course.practice import Kind, Practice, QuestionResult
from handrail.course.status import verdict_without_running
from handrail.grading.intake.roster import Learner
from handrail.grading.scoring.adjustments import Adjustment
from handrail.grading.scoring.marks import answer_digest, mark_of
from handrail.grading.scoring.results import Credit, GradedAnswer, WorkResult
from handrail.grading.spreadsheets import to_cell
from handrail.grading.store import STARTER, GradingStore, StoredFile
from handrail.runner.verdict import Flag, Status, Verdict

# Evidence is the learner's own report of a run, so no machine gives points for it.
MARKED_BY_HAND = (Kind.WRITTEN, Kind.EVIDENCE)

_FLAG_NOTES = {
    Flag.TAMPERED: "the code reaches into the checks or the explorer, so it has no score. Read it",
    Flag.UNJUDGED: "the check ended without judging every rule, so it has no score. Read the code",
    Flag.ENCODING: "the file is not UTF-8, so it did not load and scores 0. Save it as UTF-8 and "
    "grade it again",
    Flag.REFERENCE: "the code uses the reference solution, so it scores 0. Leave that",
}


class Scorer:
    """Scores work with the checks that the last grading run used."""

    def __init__(self, store: GradingStore, assignment: Sequence[Work] = ()) -> None:
        self._store = store
        self._assigned = [work.name for work in assignment]
        self._checks: dict[str, str] = store.setting("checks", {})
        self._blocked: dict[str, str] = store.setting("blocked", {})

    def result(self, learner: Learner, work: Work, files: Sequence[StoredFile]) -> WorkResult:
        """The result for these files. It is pending if several of them score differently."""
        if learner.maybe_submitted:
            return WorkResult(
                work, Status.PENDING, None, "it is not settled which submission is yours"
            )
        if not files:
            return self._without_file(learner, work)
        results = [self._of_file(learner, work, file) for file in files]
        notes = tuple(dict.fromkeys(note for result in results for note in result.notes))
        if len({(result.cell, result.so_far) for result in results}) == 1:
            return replace(results[0], notes=notes)
        each = " and ".join(f"{result.filename} ({result.cell})" for result in results)
        message = f"more than one file was sent, and they score differently: {each}"
        note = f"{message}. Remove all but one, or give a score in adjustments.csv."
        late = any(file.late for file in files)
        return WorkResult(work, Status.PENDING, None, message, late=late, notes=(note, *notes))

    def _without_file(self, learner: Learner, work: Work) -> WorkResult:
        """0, unless all that the learner sent is something else: then it may be the wrong file."""
        if learner.unreadable:
            return WorkResult(work, Status.ERROR, 0, learner.unreadable)
        sent = self._store.files(learner.submission) if learner.sent_files else {}
        if not learner.sent_files or any(name in sent for name in self._assigned):
            return WorkResult(work, Status.MISSING, 0, "no file for this was sent")
        message = "nothing that was sent is for this assignment"
        message += f", only for {', '.join(sorted(sent))}" if sent else ""
        note = f"{message}. Grade the right file, or give a score in adjustments.csv."
        notes = (note,) if work.name == self._assigned[0] else ()
        return WorkResult(work, Status.PENDING, None, message, notes=notes)

    def _of_file(self, learner: Learner, work: Work, file: StoredFile) -> WorkResult:
        if file.problem:
            result = WorkResult(work, Status.ERROR, 0, file.problem, notes=(file.problem,))
        elif isinstance(work, Practice):
            result = self._of_sheet(learner, work, self._store.content(file.digest))
        else:
            result = self._of_code(work, file.digest)
        return replace(result, filename=file.filename, digest=file.digest, late=file.late)

    def _of_code(self, exercise: Exercise, digest: str) -> WorkResult:
        checks = self._checks.get(exercise.name, "")
        verdict = self._store.verdict(checks, digest)
        if verdict is None:
            if untouched := verdict_without_running(exercise, self._store.content(digest)):
                return WorkResult(exercise, untouched.status, 0, untouched.message)
            return self._unchecked(exercise)
        result = WorkResult(exercise, verdict.status, 0, verdict.message, verdict=verdict)
        # Release 0.1.0 stored a pass even when no rule had been judged.
        empty_pass = verdict.passed and verdict.rules and not verdict.exercised
        if flag := Flag.UNJUDGED if empty_pass else verdict.flag:
            return _flagged(result, flag)
        if verdict.passed:
            return replace(result, score=exercise.points)
        if not kept_rules(verdict):
            return result
        starter = self._store.verdict(checks, STARTER)
        if starter is None:
            return self._unchecked(exercise)
        credit = partial_credit(exercise.points, verdict, starter)
        return replace(result, score=credit.score, credit=credit)

    def _unchecked(self, exercise: Exercise) -> WorkResult:
        if why := self._blocked.get(exercise.name):
            return WorkResult(exercise, Status.BLOCKED, None, f"not checked yet, because {why}")
        return WorkResult(exercise, Status.PENDING, None, "not checked yet: grading was cut short")

    def _of_sheet(self, learner: Learner, sheet: Practice, content: bytes) -> WorkResult:
        mended = practice.straightened(content)
        graded = practice.grade(sheet, mended or content)
        answers = tuple(self._answer(learner, sheet, each) for each in graded.questions)
        notes = [*graded.notes, *([graded.message] if graded.status is Status.ERROR else [])]
        notes += ["The curly quotes around its answers were read as straight."] if mended else []
        notes += [f"{a.question.id}: {a.mark.flag}." for a in answers if a.mark and a.mark.flag]
        earned = round(sum(answer.score or 0 for answer in answers), 2)
        message = f"{to_cell(earned)} of {sheet.points} points"
        result = WorkResult(
            sheet, Status.FAILED, earned, message, answers=answers, notes=tuple(notes)
        )
        if any(answer.score is None for answer in answers):
            message += " so far; the rest awaits marking"
            return replace(result, status=Status.PENDING, score=None, message=message)
        if graded.status in (Status.ERROR, Status.UNTOUCHED):
            return replace(result, status=graded.status, message=graded.message)
        return replace(result, status=_status_for(earned, sheet.points))

    def _answer(self, learner: Learner, sheet: Practice, graded: QuestionResult) -> GradedAnswer:
        question = graded.question
        name = f"{sheet.name}/{question.id}"
        answer = GradedAnswer(
            name, question, graded.answer, graded.status, graded.score, graded.message
        )
        if question.kind not in MARKED_BY_HAND:
            return answer
        log = self._store.marks(learner.submission, name)
        mark = mark_of(log, answer_digest(graded.answer))
        mark = replace(mark, unreadable=graded.status is Status.ERROR)
        if mark.points is not None:
            score = min(mark.points, question.points)
            status = _status_for(score, question.points)
            message = "marked for an earlier version of this answer" if mark.changed else "marked"
            return replace(answer, status=status, score=score, message=message, mark=mark)
        if graded.answer:
            message = "awaits marking"
            return replace(answer, status=Status.PENDING, score=None, message=message, mark=mark)
        return answer


def _flagged(result: WorkResult, flag: Flag) -> WorkResult:
    if flag in (Flag.TAMPERED, Flag.UNJUDGED):
        note = f"{_FLAG_NOTES[flag]}, and give a score in adjustments.csv."
        return replace(result, status=Status.PENDING, score=None, notes=(note,))
    return replace(result, notes=(f"{_FLAG_NOTES[flag]}, or give a score in adjustments.csv.",))


def adjusted(result: WorkResult, adjustment: Adjustment | None) -> WorkResult:
    """The result with the instructor's adjustment applied, if there is one."""
    if adjustment is None:
        return result
    status = result.status
    if result.is_open and adjustment.score is not None:
        status = _status_for(adjustment.score, result.work.points)
    # The instructor has ruled on this work, so nothing is left to look at unless it has changed.
    note = (
        f"the work has changed since it was adjusted, and would get: {result.cell}. The "
        f"adjustment, {to_cell(adjustment.score)}, still counts. Delete its row in "
        "adjustments.csv, or change its score or reason."
    )
    notes = (note,) if adjustment.outdated else ()
    return replace(
        result, status=status, score=adjustment.score, adjustment=adjustment, notes=notes
    )


def _status_for(score: float, most: int) -> Status:
    return Status.PASSED if score >= most else Status.FAILED


def kept_rules(verdict: Verdict) -> list[str]:
    """The rules that were tested and not broken. Code that does nothing keeps none."""
    broken = {story.rule.name for story in verdict.stories}
    if not (verdict.passed or (verdict.status is Status.FAILED and verdict.benign_passed)):
        return []
    names = [rule.name for rule in verdict.rules]
    return [name for name in names if name in verdict.exercised and name not in broken]


def partial_credit(points: int, verdict: Verdict, starter: Verdict) -> Credit:
    """The credit for code that failed. `starter` is the same checks' verdict on the starter.

    A starter that is to be repaired keeps most rules already. Those earn nothing, and breaking one
    costs its weight. The rules that the starter does not keep share the exercise's points.
    """
    kept, given = kept_rules(verdict), kept_rules(starter)
    broken = [story.rule for story in verdict.stories]
    # The explorer's own rules, such as no-error, join the total when they break.
    to_gain = [rule for rule in dict.fromkeys([*verdict.rules, *broken]) if rule.name not in given]
    gained = [rule for rule in to_gain if rule.name in kept]
    lost = [rule for rule in broken if rule.name in given]
    earned = sum(rule.weight for rule in gained) - sum(rule.weight for rule in lost)
    hundredths = points * 100 * earned // sum(rule.weight for rule in to_gain) if earned > 0 else 0
    # Short of full marks, even if the broken rule weighs nothing.
    score = min(hundredths, max(points * 100 - 1, 0)) / 100
    return Credit(score, tuple(r.name for r in gained), tuple(r.name for r in lost))

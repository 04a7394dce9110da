"""The results of one learner and of the class. Every output is written from these."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from handrail.course.catalogue import Needs, Work
from handrail.course.practice import Question
from handrail.grading.intake.roster import Learner
from handrail.grading.scoring.adjustments import Adjustment
from handrail.grading.scoring.marks import Mark
from handrail.grading.spreadsheets import to_cell
from handrail.runner.verdict import Status, Verdict

# The totals that a report has, with the work that each one counts.
PARTS = {"core": Needs.CORE, "framework": Needs.GRAPH, "total": None}


@dataclass(frozen=True)
class GradedAnswer:
    """A learner's answer to one question of a practice sheet, with its score.

    `name` is like practice_07/why_once. Only an answer that a person marks has a `mark`.
    """

    name: str
    question: Question
    text: str
    status: Status
    score: float | None
    message: str = ""
    mark: Mark | None = None

    @property
    def outcome(self) -> str:
        """The status as pages show it: an answer with some of its points is `partial`."""
        return "partial" if self.status is Status.FAILED and self.score else self.status.value


@dataclass(frozen=True)
class Credit:
    """A partial score, with the rules that the code `gained` and `lost` over the starter."""

    score: float
    gained: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()

    def __str__(self) -> str:
        gained = ", ".join(self.gained) or "none yet"
        lost = (
            f" Rules that it keeps and your code breaks count against you: {', '.join(self.lost)}."
        )
        return f"Credit is for rules gained over the starter: {gained}.{lost if self.lost else ''}"


@dataclass(frozen=True)
class WorkResult:
    """A learner's result for one exercise or sheet.

    `score` is None while it is open, and if it is excused. `GradingFolder.source` has the file.
    """

    work: Work
    status: Status
    score: float | None
    message: str
    filename: str = ""
    digest: str = ""
    late: bool = False
    verdict: Verdict | None = None
    answers: tuple[GradedAnswer, ...] = ()
    adjustment: Adjustment | None = None
    notes: tuple[str, ...] = ()
    credit: Credit | None = None

    @property
    def excused(self) -> bool:
        return self.adjustment is not None and self.adjustment.score is None

    @property
    def outcome(self) -> str:
        """The status as pages show it, which follows the score of a sheet or an adjustment."""
        if self.excused:
            return "excused"
        if self.score and (self.adjustment or (self.answers and self.status is Status.FAILED)):
            return Status.PASSED.value if self.score >= self.max_score else "partial"
        if self.adjustment and self.status is Status.PASSED and self.max_score:
            return Status.FAILED.value
        return self.status.value

    @property
    def max_score(self) -> int:
        return 0 if self.excused else self.work.points

    @property
    def is_open(self) -> bool:
        """True while it awaits a mark, a decision or a machine that can check it."""
        return self.score is None and not self.excused

    @property
    def was_judged(self) -> bool:
        """Whether the score rests on work that could be read, or on the instructor's word."""
        if self.adjustment:
            return not self.excused
        return bool(self.verdict or self.answers) and self.status is not Status.UNTOUCHED

    @property
    def so_far(self) -> float:
        if self.is_open:
            return sum(answer.score or 0 for answer in self.answers)
        return self.score or 0

    @property
    def cell(self) -> str:
        """The score as the gradebook shows it."""
        if self.score is None:
            return "excused" if self.excused else self.status.value
        return to_cell(self.score)


@dataclass(frozen=True)
class Total:
    """The sum of several results. `score` is None while any of them is open.

    `judged` is False if no file was there to judge, and the instructor gave no score either.
    """

    score: float | None
    max_score: int
    so_far: float
    cell: str
    judged: bool = True


@dataclass(frozen=True)
class LearnerReport:
    """One learner's results for the whole assignment.

    `notices` are for the instructor alone: about a signature, or about work that equals another's.
    """

    learner: Learner
    results: Sequence[WorkResult]
    notices: Sequence[str] = ()

    @property
    def late(self) -> bool:
        return self.learner.late or any(result.late for result in self.results)

    @property
    def notes(self) -> list[str]:
        """All that an instructor should look at."""
        about_work = [f"{each.work.name}: {note}" for each in self.results for note in each.notes]
        return [*self.learner.notes, *about_work]

    def total(self, needs: Needs | None = None) -> Total:
        """The total of the core work, of the framework work, or by default of both."""
        results = [each for each in self.results if needs in (None, each.work.needs)]
        so_far = round(sum(each.so_far for each in results), 2)
        most = sum(each.max_score for each in results)
        if waiting := [each.cell for each in results if each.is_open]:
            return Total(None, most, so_far, min(waiting))
        judged = not most or so_far > 0 or any(each.was_judged for each in results)
        return Total(so_far, most, so_far, to_cell(so_far), judged)


@dataclass(frozen=True)
class FailureCount:
    """How many of those who tried broke one rule, or lost points on one question."""

    work: str
    name: str
    text: str
    wrong: int
    tried: int


class ClassSummary:
    """What the class as a whole got wrong, counted one learner at a time."""

    def __init__(self, reports: Iterable[LearnerReport] = ()) -> None:
        self.learners = self.late = self.unmarked = 0
        self.statuses: dict[str, Counter[Status]] = defaultdict(Counter)
        self.outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        self.equal_work: list[str] = []
        self.attention: list[tuple[str, str]] = []
        self._scores: dict[str, Counter[float]] = defaultdict(Counter)
        self._tried: Counter[tuple[str, str]] = Counter()
        self._rules: Counter[tuple[str, str, str]] = Counter()
        self._questions: Counter[tuple[str, str, str]] = Counter()
        for report in reports:
            self.add(report)

    def add(self, report: LearnerReport) -> None:
        self.learners += 1
        self.late += report.late
        self.attention += [(str(report.learner), note) for note in report.notes]
        for result in report.results:
            if not result.excused:
                self._count(result)

    def mean(self, work: str) -> float | None:
        scores = self._scores[work]
        return sum(score * n for score, n in scores.items()) / scores.total() if scores else None

    @property
    def rules(self) -> list[FailureCount]:
        """The rules that were broken, the most often broken first."""
        return [
            FailureCount(work, name, text, wrong, self._tried[work, ""])
            for (work, name, text), wrong in self._rules.most_common()
        ]

    @property
    def questions(self) -> list[FailureCount]:
        return [
            FailureCount(work, name, text, wrong, self._tried[work, name])
            for (work, name, text), wrong in self._questions.most_common()
        ]

    def _count(self, result: WorkResult) -> None:
        work = result.work.name
        self.statuses[work][result.status] += 1
        self.outcomes[work][result.outcome] += 1
        if result.score is not None:
            self._scores[work][result.score] += 1
        # Code that did not load was held to no rule, and would make each rule look easier.
        if result.verdict and (result.verdict.passed or result.verdict.stories):
            self._tried[work, ""] += 1
            self._rules.update((work, s.rule.name, s.rule.text) for s in result.verdict.stories)
        for answer in result.answers:
            outdated = bool(answer.mark and answer.mark.changed and not result.adjustment)
            self.unmarked += outdated or (answer.score is None and result.is_open)
            if answer.status in (Status.PASSED, Status.FAILED):
                self._tried[work, answer.question.id] += 1
            if answer.status is Status.FAILED:
                self._questions[work, answer.question.id, answer.question.ask] += 1

"""What the class as a whole got wrong, counted one learner at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from handrail.grading.results import Report, Result
from handrail.runner.verdict import Status


@dataclass(frozen=True)
class Trouble:
    """`wrong` of the `tried` learners broke this rule, or lost points on this question."""

    work: str
    name: str
    text: str
    wrong: int
    tried: int


class Summary:
    def __init__(self, reports: Iterable[Report] = ()) -> None:
        self.learners = self.late = self.unmarked = 0
        self.statuses: dict[str, Counter[Status]] = defaultdict(Counter)
        self.attention: list[tuple[str, str]] = []
        self._scores: dict[str, Counter[float]] = defaultdict(Counter)
        self._tried: Counter[tuple[str, str]] = Counter()
        self._rules: Counter[tuple[str, str, str]] = Counter()
        self._questions: Counter[tuple[str, str, str]] = Counter()
        for report in reports:
            self.add(report)

    def add(self, report: Report) -> None:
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
    def rules(self) -> list[Trouble]:
        """The most often broken first."""
        return [
            Trouble(work, name, text, wrong, self._tried[work, ""])
            for (work, name, text), wrong in self._rules.most_common()
        ]

    @property
    def questions(self) -> list[Trouble]:
        return [
            Trouble(work, name, text, wrong, self._tried[work, name])
            for (work, name, text), wrong in self._questions.most_common()
        ]

    def _count(self, result: Result) -> None:
        work = result.work.name
        self.statuses[work][result.status] += 1
        if result.score is not None:
            self._scores[work][result.score] += 1
        # Code that did not load was held to no rule, and would make each rule look easier.
        if result.verdict and (result.verdict.passed or result.verdict.stories):
            self._tried[work, ""] += 1
            self._rules.update((work, s.rule.name, s.rule.text) for s in result.verdict.stories)
        for answer in result.answers:
            self.unmarked += answer.score is None and result.is_open
            if answer.status in (Status.PASSED, Status.FAILED):
                self._tried[work, answer.question.id] += 1
            if answer.status is Status.FAILED:
                self._questions[work, answer.question.id, answer.question.ask] += 1

"""What grading found for one learner. Every output is written from these."""

from collections.abc import Sequence
from dataclasses import dataclass

from handrail.course.catalogue import Needs, Work
from handrail.course.practice import Question
from handrail.grading.adjustments import Adjustment
from handrail.grading.credit import Credit
from handrail.grading.learners import Learner
from handrail.grading.marks import Mark
from handrail.grading.tables import to_cell
from handrail.runner.verdict import Status, Verdict


@dataclass(frozen=True)
class Answer:
    """`name` is like practice_07/why_once. Only what a person marks has a `mark`."""

    name: str
    question: Question
    text: str
    status: Status
    score: float | None
    message: str = ""
    mark: Mark | None = None


@dataclass(frozen=True)
class Result:
    """No score means none yet, or excused. `digest` fetches the file: GradingFolder.source."""

    work: Work
    status: Status
    score: float | None
    message: str
    filename: str = ""
    digest: str = ""
    late: bool = False
    verdict: Verdict | None = None
    answers: tuple[Answer, ...] = ()
    adjustment: Adjustment | None = None
    notes: tuple[str, ...] = ()
    credit: Credit | None = None

    @property
    def excused(self) -> bool:
        return self.adjustment is not None and self.adjustment.score is None

    @property
    def max_score(self) -> int:
        return 0 if self.excused else self.work.points

    @property
    def is_open(self) -> bool:
        """True while it awaits a mark, a decision or a machine that can check it."""
        return self.score is None and not self.excused

    @property
    def so_far(self) -> float:
        if self.is_open:
            return sum(answer.score or 0 for answer in self.answers)
        return self.score or 0

    @property
    def cell(self) -> str:
        """As the gradebook shows it."""
        if self.score is None:
            return "excused" if self.excused else self.status.value
        return to_cell(self.score)


@dataclass(frozen=True)
class Total:
    """No score while any part of it is open."""

    score: float | None
    max_score: int
    so_far: float
    cell: str


@dataclass(frozen=True)
class Report:
    learner: Learner
    results: Sequence[Result]

    @property
    def late(self) -> bool:
        return self.learner.late or any(result.late for result in self.results)

    @property
    def notes(self) -> list[str]:
        """All that an instructor should look at."""
        about_work = [f"{each.work.name}: {note}" for each in self.results for note in each.notes]
        return [*self.learner.notes, *about_work]

    def total(self, needs: Needs | None = None) -> Total:
        """Of the core work, of the framework work, or of both."""
        results = [each for each in self.results if needs in (None, each.work.needs)]
        so_far = round(sum(each.so_far for each in results), 2)
        most = sum(each.max_score for each in results)
        if waiting := [each.cell for each in results if each.is_open]:
            return Total(None, most, so_far, min(waiting))
        return Total(so_far, most, so_far, to_cell(so_far))

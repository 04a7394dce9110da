"""A grading folder, for commands and for pages: read any result, and save a mark."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

from handrail.course.catalogue import Course, Work, load_course
from handrail.course.errors import UsageError
from handrail.course.practice import Practice, Question
from handrail.files import Locked, file_lock
from handrail.grading import marks
from handrail.grading.adjustments import Adjustments, read_adjustments
from handrail.grading.learners import Learner, everyone
from handrail.grading.receiving import files_of
from handrail.grading.results import Answer, Report, Result
from handrail.grading.scoring import MARKED_BY_HAND, Scorer, adjusted
from handrail.grading.store import Store

_STORE = Path(".handrail", "grading.sqlite")
_OUTPUTS = (
    "gradebook.csv",
    "results.json",
    "marking.csv",
    "feedback",
    "summary.html",
    "changes.csv",
)


def is_grading_folder(path: Path) -> bool:
    return (path / _STORE).is_file()


class GradingFolder:
    """Use it in a `with` block, in one thread. It reads the class once, so open one a request."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path
        self.private = (path / _STORE).parent
        self.marking_sheet = path / "marking.csv"
        self.adjustments_file = path / "adjustments.csv"
        if not is_grading_folder(path):
            if not create:
                raise UsageError(
                    f"{path} is not a grading folder. Make one with: handrail grade PATH --out DIR"
                )
            if taken := [name for name in _OUTPUTS if (path / name).exists()]:
                raise UsageError(f"{path} has a {taken[0]} of its own. Name another folder.")
            self.private.mkdir(parents=True, exist_ok=True)
        self.store = Store(path / _STORE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    def owns(self, path: Path) -> bool:
        """True of the files that grading keeps or writes here, which an export must not replace."""
        own = [self.private, self.adjustments_file, *(self.path / name for name in _OUTPUTS)]
        return any(path.resolve().is_relative_to(each.resolve()) for each in own)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other commands out."""
        busy = f"another command is working in {self.path}. Wait for it to finish."
        try:
            with file_lock(self.private / "lock", 1, busy):
                yield
        except Locked as error:
            raise UsageError(str(error)) from error

    @cached_property
    def course(self) -> Course:
        return load_course(map(Path, self.store.setting("courses", [])))

    @cached_property
    def assignment(self) -> list[Work]:
        names = self.store.setting("assignment", None)
        return [work for work in self.course.work if names is None or work.name in names]

    @cached_property
    def questions(self) -> dict[str, Question]:
        """The assignment's questions that a person marks, by names like practice_07/why_once."""
        return _by_hand(self.assignment)

    @cached_property
    def all_questions(self) -> dict[str, Question]:
        return _by_hand(self.course.sheets)

    @cached_property
    def learners(self) -> dict[str, Learner]:
        """By key, in the order of their names."""
        return {learner.key: learner for learner in everyone(self.store)}

    @cached_property
    def adjustments(self) -> Adjustments:
        return self.read_adjustments()

    def read_adjustments(self) -> Adjustments:
        return read_adjustments(self.adjustments_file, self.course, list(self.learners.values()))

    def report(self, key: str) -> Report:
        learner = self._learner(key)
        return Report(learner, self._results(learner, self.assignment))

    def reports(self) -> Iterator[Report]:
        """One learner at a time, so that a large class costs no more memory than a small one."""
        return map(self.report, self.learners)

    def source(self, result: Result) -> str:
        """The file that was graded, as text to show."""
        content = self.store.content(result.digest) if result.digest else b""
        return content.decode("utf-8-sig", errors="replace")

    def answers(self, question: str) -> Iterator[tuple[Learner, Answer]]:
        """Every answer to one of `questions` that there is to mark, marked or not."""
        for learner in self.learners.values():
            if answer := self._answer(learner, question):
                yield learner, answer

    def mark(
        self,
        key: str,
        question: str,
        points: float | None,
        comment: str = "",
        *,
        ticked: Sequence[int] = (),
        shown: str | None = None,
        marker: str = "the browser",
    ) -> Answer:
        """Save a mark now, in place of any before it. None takes the mark away.

        `ticked` are rubric items, from 0. `shown` is the answer's text as the marker saw it.
        """
        learner = self._learner(key)
        with self.store.transaction():
            answer = self._answer(learner, question)
            if answer is None or answer.mark is None:
                raise UsageError(f"{learner} has no answer to {question}. Load the answers again.")
            if points is not None and not 0 <= points <= answer.question.points:
                raise UsageError(f"give {question} from 0 to {answer.question.points} points.")
            if not set(ticked) <= set(range(len(answer.question.rubric))):
                raise UsageError(f"the rubric of {question} has changed. Load it again.")
            entry = marks.Entry(
                marker,
                answer.mark.seen,
                None if points is None else round(points, 2),
                comment.encode(errors="replace").decode().strip(),
                tuple(sorted(set(ticked))),
                marks.answer_digest(answer.text if shown is None else shown),
            )
            marks.append(self.store, key, question, entry)
            return self._answer(learner, question) or answer

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.store)

    def _learner(self, key: str) -> Learner:
        if key not in self.learners:
            raise UsageError(f"there is no learner {key!r} in {self.path}. See gradebook.csv.")
        return self.learners[key]

    def _results(self, learner: Learner, works: Iterable[Work]) -> list[Result]:
        files = files_of(self.store, learner.key)
        results = [self._scorer.result(learner, work, files.get(work.name, [])) for work in works]
        return [adjusted(r, self.adjustments.get((learner.key, r.work.name))) for r in results]

    def _answer(self, learner: Learner, question: str) -> Answer | None:
        sheets = [work for work in self.assignment if work.name == question.partition("/")[0]]
        found = (answer for result in self._results(learner, sheets) for answer in result.answers)
        return next((each for each in found if each.name == question and each.mark), None)


def _by_hand(works: Iterable[Work]) -> dict[str, Question]:
    return {
        f"{work.name}/{question.id}": question
        for work in works
        if isinstance(work, Practice)
        for question in work.questions
        if question.kind in MARKED_BY_HAND
    }

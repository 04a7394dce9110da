"""Opens a grading folder, to read its results and save marks."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

from handrail.course.catalogue import FIRST_MODULES, Course, Work, load_course
from handrail.course.errors import UsageError
from handrail.course.practice import Practice, Question
from handrail.files import Locked, file_lock
from handrail.grading.disk import write_problem
from handrail.grading.history import removed_keys
from handrail.grading.intake.owners import all_learners
from handrail.grading.intake.roster import Learner, RosterRow, read_groups, read_roster
from handrail.grading.scoring.adjustments import Adjustments, read_adjustments, with_outdated
from handrail.grading.scoring.marks import BROWSER, answer_digest, clean_comment
from handrail.grading.scoring.results import GradedAnswer, LearnerReport, WorkResult
from handrail.grading.scoring.scorer import MARKED_BY_HAND, Scorer, adjusted
from handrail.grading.store import GradingStore, MarkEntry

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


def is_own_file(folder: Path, path: Path) -> bool:
    own = (_STORE.parent, "adjustments.csv", *_OUTPUTS)
    return any(path.resolve().is_relative_to((folder / name).resolve()) for name in own)


def copy_inputs(folder: Path, target: Path) -> None:
    """Copy what a grading folder's results are worked out from, without its permissions."""
    (target / _STORE).parent.mkdir()
    for name in (_STORE, f"{_STORE}-wal", "marking.csv", "adjustments.csv"):
        if (folder / name).exists():
            shutil.copyfile(folder / name, target / name)


def chosen_work(course: Course, only: Sequence[str], modules: Sequence[int]) -> list[Work]:
    """The work that --only and --module name between them, in the course's order."""
    named = [course.find(name) for typed in only for name in typed.split(",") if name]
    named += [work for number in modules for work in course.module(number).work]
    return [work for work in course.work if work in named]


class GradingFolder:
    """The folder that `handrail grade --out` writes: one assignment of one class.

    Use it in a `with` block, in one thread. It reads the course, the learners and the adjustments
    once, so open it again to see changes to those.
    """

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
        self.store = GradingStore(path / _STORE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.store.close()
        if problem := write_problem(error, self.path):
            raise problem from error

    def owns(self, path: Path) -> bool:
        """Whether grading keeps or writes this path, so that an export must not replace it."""
        return is_own_file(self.path, path)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder's lock, which keeps other commands out."""
        busy = f"another command is working in {self.path}. Wait for it to finish."
        try:
            with file_lock(self.private / "lock", 1, busy):
                yield
        except Locked as error:
            raise write_problem(error.__cause__, self.path) or UsageError(str(error)) from error

    def configure(
        self,
        *,
        courses: Sequence[Path] = (),
        only: Sequence[str] = (),
        modules: Sequence[int] = (),
        everything: bool = False,
        roster: Path | None = None,
        groups: Path | None = None,
    ) -> None:
        """Store the assignment and the roster. Call it before reading anything from the folder.

        What is not given stays as it was, so a regrade needs no options.
        """
        with self.store.transaction():
            if courses:
                self.store.remember("courses", [str(path.resolve()) for path in courses])
            chosen = chosen_work(self.course, only, modules)
            if everything or only or modules:
                names = None if everything else [work.name for work in chosen]
                self.store.remember("assignment", names)
            if everything or self.store.setting("checks", None) is None:
                built_in = [module.number for module in self.course.modules if module.is_built_in]
                self.store.remember("built_in_modules", built_in)
            if not self.assignment:
                raise UsageError(
                    "the assignment is empty. Choose one with --only, --module or --all."
                )
            if roster:
                self.store.remember("roster", [vars(row) for row in read_roster(roster)])
            if groups:
                known = [RosterRow(**row) for row in self.store.setting("roster", [])]
                self.store.remember("groups", [vars(row) for row in read_groups(groups, known)])

    @cached_property
    def course(self) -> Course:
        return load_course(map(Path, self.store.setting("courses", [])))

    @cached_property
    def assignment(self) -> list[Work]:
        names = self.store.setting("assignment", None)
        if names is not None:
            return [work for work in self.course.work if work.name in names]
        # The whole course is what it was when it was assigned, so an upgrade changes no total.
        assigned = self.store.setting("built_in_modules", FIRST_MODULES)
        modules = [m for m in self.course.modules if m.number in assigned or not m.is_built_in]
        return [work for module in modules for work in module.work]

    @cached_property
    def questions(self) -> dict[str, Question]:
        """The assignment's questions that a person marks, by names like practice_07/why_once."""
        return _by_hand(self.assignment)

    @cached_property
    def all_questions(self) -> dict[str, Question]:
        return _by_hand(self.course.sheets)

    @cached_property
    def learners(self) -> dict[str, Learner]:
        """The class, by each learner's key, in the order of their names."""
        keys, ids = removed_keys(self.store), {each.id for each in self.removed} - {None}
        everyone = all_learners(self.store)
        return {each.key: each for each in everyone if each.key not in keys and each.id not in ids}

    @property
    def removed(self) -> list[Learner]:
        """Those whom the instructor took out of the class."""
        removals = self.store.setting("removed", [])
        return [Learner(each["keys"][0], each["name"], each["id"]) for each in removals]

    def former_learners(self) -> list[Learner]:
        """Those who were removed, and those whose every submission is withdrawn."""
        former = {each.key: each for each in self.removed}
        present = {each.submission for each in self.learners.values()}
        for key in self.store.everyone_received():
            if key not in present and key not in former:
                sender = next(iter(self.store.receipts(key).values())).sender
                former[key] = Learner(key, sender.name, sender.id)
        return list(former.values())

    @property
    def notices(self) -> list[str]:
        """What was wrong with the last download, but concerns no one learner."""
        return list(self.store.setting("notices", []))

    @property
    def released(self) -> list[str]:
        """What feedback may reveal, as `grade --release` last said."""
        return list(self.store.setting("released", []))

    @cached_property
    def adjustments(self) -> Adjustments:
        return self.read_adjustments()

    def read_adjustments(self, strict: bool = True) -> Adjustments:
        learners, former = list(self.learners.values()), self.former_learners()
        found = read_adjustments(self.adjustments_file, self.course, learners, former, strict)
        return with_outdated(self.store, found, self.learners)

    def report(self, key: str) -> LearnerReport:
        learner = self._learner(key)
        return LearnerReport(learner, self._results(learner, self.assignment))

    def reports(self) -> Iterator[LearnerReport]:
        """Yield each learner's report, one at a time, so that a large class fits in memory."""
        return map(self.report, self.learners)

    def source(self, result: WorkResult) -> str:
        """The file that was graded, as text to show."""
        content = self.store.content(result.digest) if result.digest else b""
        return content.decode("utf-8-sig", errors="replace")

    def answers(self, question: str) -> Iterator[tuple[Learner, GradedAnswer]]:
        """Every answer to one of `questions` that there is to mark, marked or not.

        A group's answer comes once, with its first member.
        """
        first: dict[str, Learner] = {}
        for learner in self.learners.values():
            if first.setdefault(learner.submission, learner) is not learner:
                continue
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
        marker: str = BROWSER,
    ) -> GradedAnswer:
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
            entry = MarkEntry(
                marker,
                answer.mark.seen,
                None if points is None else round(points, 2),
                clean_comment(comment),
                tuple(sorted(set(ticked))),
                answer_digest(answer.text if shown is None else shown),
            )
            self.store.add_mark(learner.submission, question, entry)
            return self._answer(learner, question) or answer

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.store, self.assignment)

    def _learner(self, key: str) -> Learner:
        if key not in self.learners:
            raise UsageError(f"there is no learner {key!r} in {self.path}. See gradebook.csv.")
        return self.learners[key]

    def _results(self, learner: Learner, works: Iterable[Work]) -> list[WorkResult]:
        files = self.store.files(learner.submission)
        results = [self._scorer.result(learner, work, files.get(work.name, [])) for work in works]
        return [adjusted(r, self.adjustments.get((learner.key, r.work.name))) for r in results]

    def _answer(self, learner: Learner, question: str) -> GradedAnswer | None:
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

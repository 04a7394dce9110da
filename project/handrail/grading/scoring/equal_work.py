"""Notices work that equals another's beyond names and layout. It never changes a score.

Each file is reduced to a digest of its normal form, once, and equal digests are grouped. So the
time grows with the size of the class, and not with the number of pairs in it.
"""

import hashlib
import re
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from handrail.authoring.normal_form import normal_form
from handrail.course import practice
from handrail.course.catalogue import Exercise, Work
from handrail.course.practice import Kind, Practice
from handrail.grading.intake.names import joined
from handrail.grading.intake.roster import Learner
from handrail.grading.store import GradingStore

# Short answers are often equal by chance. Code is measured by the operations that it adds to the
# starter, so a table that the task dictates counts for nothing. Text is measured in letters.
FEWEST_OPERATIONS = 8
FEWEST_LETTERS = 50
# What a third of a class wrote is the obvious answer, unless it is this many times the least size.
_LONG = 3
_SMALLEST_CLASS = 10
_LARGEST_PROGRAM = 50_000
_MOST_NAMED = 5
# Raise this when the forms change, so that stored ones are not used.
_METHOD = 1
_OPERATION = re.compile(
    r"\b(Assert|Assign|AugAssign|BinOp|BoolOp|Call|Compare|For|If|IfExp|Raise|Return|Try|While"
    r"|With|comprehension)\("
)

# For each part of a file that is long enough to compare: its digest, and its size as a multiple
# of the least. Code is one part, and a sheet has one for each written answer.
Forms = dict[str, tuple[str, float]]


@dataclass(frozen=True)
class EqualWork:
    """Learners whose work for `part` is the same. `source` is a solution that it equals."""

    part: str
    learners: Sequence[Learner]
    source: str = ""

    def __str__(self) -> str:
        who = ", ".join(map(str, self.learners))
        return f"{self.part}: the same{f' as {self.source}' if self.source else ''}: {who}"

    def note_for(self, learner: Learner) -> str:
        if self.source:
            return f"{self.part}: equals {self.source}, apart from names and layout."
        others = [each for each in self.learners[: _MOST_NAMED + 1] if each is not learner]
        named = ", ".join(map(str, others[:_MOST_NAMED]))
        more = len(self.learners) - 1 - _MOST_NAMED
        named += f" and {more} more" if more > 0 else ""
        return f"{self.part}: equals the work of {named}, apart from names and layout."


def find_equal_work(
    store: GradingStore, assignment: Sequence[Work], learners: Iterable[Learner]
) -> list[EqualWork]:
    """Each set of equal answers, in the assignment's order. A group's work counts once."""
    first_owners: dict[str, Learner] = {}
    for learner in learners:
        if learner.submission:
            first_owners.setdefault(learner.submission, learner)
    comparisons = {work.name: _Comparison(store, work) for work in assignment}
    for key, learner in first_owners.items():
        for name, files in store.files(key).items():
            if name in comparisons:
                comparisons[name].add(learner, [each.digest for each in files if not each.problem])
    return [found for each in comparisons.values() for found in each.equal_work()]


class _Comparison:
    """Groups the class's files for one exercise or sheet."""

    def __init__(self, store: GradingStore, work: Work) -> None:
        self._store, self._work = store, work
        self._sent = 0
        self._groups: dict[tuple[str, str, float], list[Learner]] = defaultdict(list)

    def add(self, learner: Learner, digests: Sequence[str]) -> None:
        self._sent += 1
        forms = {(part, *form) for each in digests for part, form in self._forms(each).items()}
        for form in sorted(forms):
            self._groups[form].append(learner)

    def equal_work(self) -> Iterator[EqualWork]:
        for (part, digest, size), learners in self._groups.items():
            is_common = self._sent >= _SMALLEST_CLASS and 3 * len(learners) >= self._sent
            if source := self._sources.get((part, digest)):
                yield EqualWork(part, learners, source)
            elif len(learners) > 1 and (size >= _LONG or not is_common):
                yield EqualWork(part, learners)

    def _forms(self, digest: str) -> Forms:
        forms: Forms | None = self._store.form(self._basis, digest)
        if forms is None:
            forms = self._reduce(self._store.content(digest))
            self._store.save_form(self._basis, digest, forms)
        return forms

    @cached_property
    def _basis(self) -> str:
        """A digest of all that a form depends on, besides the file."""
        work = self._work
        given = work.original if isinstance(work, Practice) else work.starter
        return _digest(f"{_METHOD} {sys.version_info[:2]} {work.name} {given.read_bytes()!r}")

    def _reduce(self, content: bytes) -> Forms:
        if isinstance(self._work, Practice):
            return _written_forms(self._work, content)
        form = _program_form(content)
        added = (_operations(form) - self._in_starter).total()
        size = added / FEWEST_OPERATIONS
        return {self._work.name: (_digest(form), size)} if size >= 1 else {}

    @cached_property
    def _in_starter(self) -> Counter[str]:
        assert isinstance(self._work, Exercise)
        return _operations(_program_form(self._work.starter.read_bytes()))

    @cached_property
    def _sources(self) -> dict[tuple[str, str], str]:
        """What to call each of the course's own answers, by its part and digest."""
        work = self._work
        if isinstance(work, Practice):
            return {
                (f"{work.name}/{each.id}", _digest(joined(each.model_answer))): "the model answer"
                for each in work.questions
            }
        paths = [work.solution, *work.folder.glob("alternatives/*.py")]
        name = "a public solution" if work.module.is_built_in else "one of your solutions"
        stored = (self._store.save_content(path.read_bytes()) for path in paths if path.is_file())
        return {
            (part, form[0]): name for each in stored for part, form in self._forms(each).items()
        }


def _program_form(source: bytes) -> str:
    """A program's normal form. Empty if it is too large to compare, or is no program."""
    if len(source) > _LARGEST_PROGRAM:
        return ""
    try:
        with warnings.catch_warnings(action="ignore"):
            return normal_form(source, any_names=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""


def _operations(form: str) -> Counter[str]:
    return Counter(_OPERATION.findall(form))


def _written_forms(sheet: Practice, content: bytes) -> Forms:
    """The written answers, without case, spacing or punctuation."""
    forms = {}
    for result in practice.grade(sheet, practice.straightened(content) or content).questions:
        question, letters = result.question, joined(result.answer)
        size = len(letters) / FEWEST_LETTERS
        if question.kind is Kind.WRITTEN and size >= 1 and letters not in joined(question.ask):
            forms[f"{sheet.name}/{question.id}"] = (_digest(letters), size)
    return forms


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:24]

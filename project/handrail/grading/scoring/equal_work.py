"""Notices work that equals another's beyond names and layout. It never changes a score.

Files are grouped by digests, so the time grows with the size of the class, and not with the number
of pairs in it. Programs are first grouped by a rough outline, and only those that share one are
parsed into their normal form. Both are worked out once for each file, and stored.
"""

import hashlib
import re
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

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

# Comments and strings are matched only to pass over them.
_OUTLINE = re.compile(
    rb"""\#[^\r\n]*|"{3}(?:\\.|[^\\])*?(?:"{3}|\Z)|'{3}(?:\\.|[^\\])*?(?:'{3}|\Z)
    |"(?:\\.|[^\\"\n])*"?|'(?:\\.|[^\\'\n])*'?
    |\b(?:el)?(if|for|while|try|except|with|def|return|raise|and|or|not|[0-9]+)\b""",
    re.VERBOSE | re.DOTALL,
)

T = TypeVar("T")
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
        self._by_outline: dict[str, list[tuple[Learner, str]]] = defaultdict(list)

    def add(self, learner: Learner, digests: Sequence[str]) -> None:
        self._sent += 1
        for digest in digests:
            self._by_outline[self._outline(digest)].append((learner, digest))

    def equal_work(self) -> Iterator[EqualWork]:
        of_solutions = {self._outline(digest) for digest in self._solutions}
        groups: dict[tuple[str, str, float], dict[str, Learner]] = defaultdict(dict)
        for outline, files in self._by_outline.items():
            if len(files) > 1 or outline in of_solutions or isinstance(self._work, Practice):
                for learner, digest in files:
                    for part, form in self._forms(digest).items():
                        groups[(part, *form)][learner.key] = learner
        for (part, digest, size), learners in groups.items():
            is_common = self._sent >= _SMALLEST_CLASS and 3 * len(learners) >= self._sent
            if source := self._sources.get((part, digest)):
                yield EqualWork(part, list(learners.values()), source)
            elif len(learners) > 1 and (size >= _LONG or not is_common):
                yield EqualWork(part, list(learners.values()))

    def _outline(self, digest: str) -> str:
        if isinstance(self._work, Practice):
            return ""
        return self._stored(f"outline {_METHOD}", digest, program_outline)

    def _forms(self, digest: str) -> Forms:
        return self._stored(self._basis, digest, self._reduce)

    def _stored(self, basis: str, digest: str, work_out: Callable[[bytes], T]) -> T:
        found: T | None = self._store.form(basis, digest)
        if found is None:
            found = work_out(self._store.content(digest))
            self._store.save_form(basis, digest, found)
        return found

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
        name = "a public solution" if work.module.is_built_in else "one of your solutions"
        forms = map(self._forms, self._solutions)
        return {(part, form[0]): name for each in forms for part, form in each.items()}

    @cached_property
    def _solutions(self) -> list[str]:
        """The digests of an exercise's solution and alternatives."""
        if isinstance(self._work, Practice) or not self._sent:
            return []
        paths = [self._work.solution, *self._work.folder.glob("alternatives/*.py")]
        return [self._store.save_content(path.read_bytes()) for path in paths if path.is_file()]


def program_outline(source: bytes) -> str:
    """A digest of a program's keywords and numbers, in order, which renaming leaves as it is.

    It takes a small part of the time that parsing does, and few honest programs share one.
    """
    return _digest(repr(list(filter(None, _OUTLINE.findall(source[:_LARGEST_PROGRAM])))))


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

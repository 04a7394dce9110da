"""The modules, lessons, exercises and reference pages that the course's folders hold.

Names come from the folders alone. A TOML file is read when something in it is first wanted,
so a command about one exercise does not pay for them all.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from handrail.course import markdown
from handrail.course.errors import CourseError, UsageError, did_you_mean
from handrail.course.questions import Question, read_questions
from handrail.files import read_text, read_toml
from handrail.runner.interpreter import PACKAGE
from handrail.runner.tasks import CORE_LIMITS, GRAPH_LIMITS, Check

# The content is beside the code in a checkout, and inside the package in a wheel.
_BUNDLED = PACKAGE / "_bundled"
ROOT = _BUNDLED if _BUNDLED.is_dir() else PACKAGE.parents[1]
COURSE = ROOT / "course"

HINTS = 3
# The modules of release 0.1.0. An instructor was then free to take any other number or name.
FIRST_MODULES = range(1, 14)

T = TypeVar("T")


class Needs(StrEnum):
    """What some code needs in order to run: the standard library, or LangGraph too."""

    CORE = "core"
    GRAPH = "graph"


class Settings:
    """A TOML file of the course, whose missing or mistyped fields are named to its author."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._fields: dict[str, Any] = read_toml(path, CourseError)

    def get(self, name: str, kind: type[T], default: T | None = None) -> T:
        value = self._fields.get(name, default)
        if type(value) is not kind:
            raise CourseError(f"{self.path} needs `{name}`, of type {kind.__name__}")
        return value

    def needs(self) -> Needs:
        if self.get("needs", str) not in tuple(Needs):
            raise CourseError(f'{self.path}: `needs` is "core" or "graph"')
        return Needs(self.get("needs", str))


@dataclass(frozen=True)
class Exercise:
    """One exercise's folder: its task, starter, solution, checks and settings."""

    module: "Module"
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def path(self) -> str:
        """Where the learner's file is, from the top of a workspace."""
        return f"{self.module.folder.name}/{self.name}.py"

    @property
    def task(self) -> Path:
        return self.folder / "README.md"

    @property
    def starter(self) -> Path:
        return self.folder / "starter.py"

    @property
    def solution(self) -> Path:
        return self.folder / "solution.py"

    @property
    def hidden_checks(self) -> Path:
        """Where an instructor may keep more checks, which learners do not get."""
        return self.folder / "hidden_checks.py"

    @cached_property
    def settings(self) -> Settings:
        return Settings(self.folder / "exercise.toml")

    @property
    def title(self) -> str:
        return self.settings.get("title", str)

    @property
    def points(self) -> int:
        return self.settings.get("points", int)

    @property
    def needs(self) -> Needs:
        return self.settings.needs()

    @property
    def needs_langchain(self) -> bool:
        return self.needs is Needs.GRAPH and self.module.uses_langchain

    @property
    def hints(self) -> list[str]:
        return [str(hint).strip() for hint in self.settings.get("hints", list)]

    @property
    def debrief(self) -> str:
        return self.settings.get("debrief", str).strip()

    @property
    def earlier_starters(self) -> list[str]:
        """The fingerprints of starters that earlier releases handed out."""
        return self.settings.get("earlier_starters", list, [])

    def check(self, source: bytes) -> Check:
        """The runner's task that checks `source` against this exercise's rules."""
        graph = self.needs is Needs.GRAPH
        limits = GRAPH_LIMITS if graph else CORE_LIMITS
        checks = str(self.folder / "checks.py")
        return Check(checks, source, self.path, limits, graph, needs_langchain=self.needs_langchain)

    def full_check(self, source: bytes) -> Check:
        """The same task with the hidden checks too, as `grade` and `verify` run it."""
        hidden = self.hidden_checks.name if self.hidden_checks.is_file() else None
        return replace(self.check(source), hidden=hidden)


@dataclass(frozen=True)
class Practice:
    """One module's sheet. It has a name, a path, a title and points, as an exercise does."""

    module: "Module"

    @property
    def name(self) -> str:
        return f"practice_{self.module.number:02}"

    @property
    def path(self) -> str:
        """Where the learner's file is, from the top of a workspace."""
        return f"{self.module.folder.name}/{self.name}.toml"

    @property
    def original(self) -> Path:
        return self.module.folder / "practice.toml"

    @property
    def title(self) -> str:
        return "Practice sheet"

    @property
    def points(self) -> int:
        return sum(question.points for question in self.questions)

    @property
    def needs(self) -> Needs:
        """What working the answers out needs. Grading them needs nothing."""
        return self.module.needs

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        return read_questions(self.original)


@dataclass(frozen=True)
class LessonPart:
    """One file of a module's lesson. Part 1 is lesson.md, part 2 is lesson_2.md, and so on."""

    module: "Module"
    number: int

    @property
    def file(self) -> Path:
        return self.module.folder / f"lesson{self._suffix}.md"

    @property
    def path(self) -> str:
        """Where its copy is, from the top of a workspace."""
        return f"{self.module.folder.name}/lesson_{self.module.number:02}{self._suffix}.md"

    @property
    def is_whole_lesson(self) -> bool:
        return len(self.module.parts) == 1

    @property
    def name(self) -> str:
        """What a learner types for it: "12.2", or "5" for a lesson in one part."""
        return str(self.module.number) + ("" if self.is_whole_lesson else f".{self.number}")

    @property
    def label(self) -> str:
        """What a sentence calls it: "Lesson 12, part 2", or "Lesson 5"."""
        part = "" if self.is_whole_lesson else f", part {self.number}"
        return f"Lesson {self.module.number}{part}"

    @cached_property
    def title(self) -> str:
        own = "" if self.is_whole_lesson else markdown.title(read_text(self.file))
        return own or self.module.title

    @property
    def following(self) -> "LessonPart | None":
        return next(iter(self.module.parts[self.number :]), None)

    @property
    def _suffix(self) -> str:
        return "" if self.number == 1 else f"_{self.number}"


@dataclass(frozen=True)
class Reference:
    """A page for look-up that belongs to no module, such as the glossary."""

    file: Path

    @property
    def name(self) -> str:
        return self.file.stem

    @property
    def path(self) -> str:
        """Where its copy is, from the top of a workspace."""
        return f"reference/{self.file.name}"

    @cached_property
    def title(self) -> str:
        return markdown.title(read_text(self.file))


@dataclass(frozen=True)
class Module:
    """One module's folder: a lesson, its exercises and a practice sheet.

    `without` names the exercises that have given way to an instructor's own.
    """

    number: int
    folder: Path
    without: frozenset[str] = field(default=frozenset(), compare=False)

    @property
    def is_built_in(self) -> bool:
        return self.folder.parent == COURSE

    @property
    def lesson(self) -> Path:
        """The file of the lesson's first part."""
        return self.parts[0].file

    @cached_property
    def parts(self) -> tuple[LessonPart, ...]:
        """The lesson's parts in order, as far as their numbers run without a gap."""
        parts = [LessonPart(self, 1)]
        while (part := LessonPart(self, len(parts) + 1)).file.is_file():
            parts.append(part)
        return tuple(parts)

    def parts_with(self, heading: str) -> list[LessonPart]:
        """The parts of the lesson that have this heading."""
        written = (part for part in self.parts if part.file.is_file())
        return [part for part in written if heading in markdown.headings(read_text(part.file))]

    def part_for(self, heading: str) -> LessonPart:
        """The part to read for a heading. The first, if the lesson no longer has that heading."""
        return next(iter(self.parts_with(heading)), self.parts[0])

    @cached_property
    def settings(self) -> Settings:
        return Settings(self.folder / "module.toml")

    @property
    def title(self) -> str:
        return self.settings.get("title", str)

    @property
    def summary(self) -> str:
        return self.settings.get("summary", str)

    @property
    def needs(self) -> Needs:
        """What the lesson's own code needs."""
        return self.settings.needs()

    @property
    def uses_langchain(self) -> bool:
        """Whether its code that needs LangGraph needs the package `langchain` too."""
        return self.settings.get("langchain", bool, False)

    @cached_property
    def by_name(self) -> dict[str, Exercise]:
        found = [path.parent for path in sorted(self.folder.glob("*/exercise.toml"))]
        return {each.name: Exercise(self, each) for each in found if each.name not in self.without}

    @property
    def exercises(self) -> list[Exercise]:
        return sorted(self.by_name.values(), key=lambda each: each.settings.get("order", int))

    @cached_property
    def practice(self) -> Practice | None:
        practice = Practice(self)
        return practice if practice.original.is_file() else None

    @property
    def work(self) -> list["Work"]:
        """All that a learner hands in, in the order in which they meet it."""
        return [*self.exercises, *filter(None, [self.practice])]


Work = Exercise | Practice


@dataclass(frozen=True)
class Course:
    """All the modules in order, and the way from a typed name to what it means.

    `notices` has a sentence for each built-in module or exercise that gave way to an instructor's.
    """

    modules: tuple[Module, ...]
    notices: tuple[str, ...] = ()

    @property
    def exercises(self) -> list[Exercise]:
        return [exercise for module in self.modules for exercise in module.exercises]

    @property
    def sheets(self) -> list[Practice]:
        return [module.practice for module in self.modules if module.practice]

    @property
    def work(self) -> list[Work]:
        return [work for module in self.modules for work in module.work]

    @cached_property
    def references(self) -> dict[str, Reference]:
        return {file.stem: Reference(file) for file in sorted(COURSE.glob("*.md"))}

    def module(self, number: int) -> Module:
        for module in self.modules:
            if module.number == number:
                return module
        numbers = ", ".join(str(module.number) for module in self.modules)
        raise UsageError(
            f"there is no module {number}. The modules are {numbers}. If it is an instructor's "
            "own, add --course DIR to `start`, `grade`, `verify` or `export`."
        )

    def module_named(self, typed: str) -> Module | None:
        """The module meant by 7, 07-langgraph or lesson_07.md. None if that is no such name."""
        found = re.fullmatch(r"(?:lesson_?)?([0-9]{1,6})(?:_.*)?", plain_name(typed))
        return self.module(int(found[1])) if found else None

    def part_named(self, typed: str) -> LessonPart | None:
        """The part meant by 12.2 or lesson_12_2.md. None if that is no such name."""
        pattern = r"(?:lesson_?)?([0-9]{1,6})[._]([0-9]{1,6})(?:\.md)?"
        found = re.fullmatch(pattern, Path(typed.strip()).name.lower())
        if found is None:
            return None
        module = self.module(int(found[1]))
        if not 1 <= int(found[2]) <= len(module.parts):
            names = ", ".join(part.name for part in module.parts)
            raise UsageError(f"lesson {module.number} has no part {found[2]}. Choose from: {names}")
        return module.parts[int(found[2]) - 1]

    def exercise(self, typed: str) -> Exercise:
        work = self.find(typed)
        if isinstance(work, Practice):
            raise UsageError(f"{work.name} is a practice sheet. Name an exercise.")
        return work

    def find(self, typed: str) -> Work:
        """Find an exercise or a practice sheet by its name, or by the path of its file."""
        name = plain_name(typed)
        for module in self.modules:
            if name in module.by_name:
                return module.by_name[name]
        names = [name for module in self.modules for name in module.by_name]
        sheets = {sheet.name: sheet for sheet in self.sheets}
        if sheet := sheets.get(re.sub(r"^practice_?([0-9])$", r"practice_0\1", name)):
            return sheet
        advice = did_you_mean(name, [*names, *sheets]) or " See them all with: handrail list"
        raise UsageError(f"there is no exercise named {typed!r}.{advice}")


def missing_message(work: Work) -> str:
    return f"{work.path} is not there. `handrail start` puts it back."


def plain_name(typed: str) -> str:
    return Path(typed.strip()).stem.lower().replace("-", "_")


def load_course(extra: Iterable[Path] = ()) -> Course:
    """The built-in modules, and those in an instructor's own folders."""
    own = [module for root in extra for module in _modules_in(root.absolute())]
    built_in, notices = _giving_way(_modules_in(COURSE), own)
    modules = [*built_in, *own]
    _refuse_duplicates("module number", [(str(module.number), module.folder) for module in modules])
    _refuse_duplicates(
        "exercise name",
        [(name, each.folder) for module in modules for name, each in module.by_name.items()],
    )
    return Course(tuple(sorted(modules, key=lambda module: module.number)), tuple(notices))


def _giving_way(built_in: list[Module], own: list[Module]) -> tuple[list[Module], list[str]]:
    """Leave out what later releases added under a number or a name that an instructor uses."""
    numbers = {module.number: module.folder for module in own}
    names = {name: each.folder for module in own for name, each in module.by_name.items()}
    kept, notices = [], []
    for module in built_in:
        if module.number in FIRST_MODULES:
            kept.append(module)
        elif module.number in numbers:
            notices.append(
                f"The built-in module {module.folder.name} is left out, because "
                f"{numbers[module.number]} has its number. For both, its author must renumber that."
            )
        else:
            taken = sorted(names.keys() & module.by_name.keys())
            kept.append(replace(module, without=frozenset(taken)))
            notices += [
                f"The built-in exercise {name} is left out, because {names[name]} has its name. "
                "For both, its author must rename that."
                for name in taken
            ]
    return kept, notices


def _modules_in(root: Path) -> list[Module]:
    folders = sorted(path.parent for path in root.glob("*/module.toml"))
    if not folders:
        raise UsageError(f"{root} holds no module: that is a folder with a module.toml in it")
    for folder in folders:
        if not re.fullmatch(r"[0-9]+-[a-z0-9-]+", folder.name):
            raise CourseError(f"{folder}: name a module's folder like 20-my-topic")
    return [Module(int(folder.name.partition("-")[0]), folder) for folder in folders]


def _refuse_duplicates(what: str, named: list[tuple[str, Path]]) -> None:
    first: dict[str, Path] = {}
    for name, folder in named:
        if first.setdefault(name, folder) != folder:
            raise CourseError(f"{first[name]} and {folder} have the same {what}. Rename one.")

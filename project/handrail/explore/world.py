"""The World that a scenario talks to, and the simulated processes that live and crash in it."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from traceback import walk_stack
from types import TracebackType
from typing import NoReturn, Self, TypeVar

from handrail.explore.exceptions import describe, locate
from handrail.explore.schedule import BadSchedule, Choice, Schedule, format_schedule
from handrail.explore.story import ENDS, Lane, Rule, Step, Story

MOST_STEPS = 2000

T = TypeVar("T")


class Crash(BaseException):
    """Unwinds a process that has died. `except Exception` does not see it, as with a real kill."""


class Process:
    """A `with` block that may die at any of its crash points.

    Code can catch Crash, or run on in a `finally` block. It gains nothing: once the process
    is dead, every later crash point raises again, and so does `ensure_alive`. A store that
    calls either before it writes takes no write from a dead process.
    """

    def __init__(
        self,
        dies_at: Callable[[str], bool],
        on_death: Callable[[str], None],
        passed: Counter[str],
    ) -> None:
        self.crashed = False
        self.ended = False
        self._dies_at = dies_at
        self._on_death = on_death
        self._passed = passed

    def crash_point(self, name: str) -> None:
        """Offer to die here. The name completes the sentence "the process crashes ..."."""
        self.ensure_alive()
        self._passed[name] += 1
        occurrence = self._passed[name]
        if occurrence > 1:
            name = f"{name} ({_ordinal(occurrence)} time)"
        if self._dies_at(name):
            self.crash(name)

    def crash(self, when: str) -> NoReturn:
        """Die here, without a choice."""
        self.ensure_alive()
        self._on_death(when)
        self.crashed = True
        raise Crash(when)

    def ensure_alive(self) -> None:
        if self.crashed:
            raise Crash("the process is dead")

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool:
        self.ended = True
        # Whatever a dead process raised on its way out never happened.
        return self.crashed and isinstance(error, Crash | Exception)


def _ordinal(number: int) -> str:
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{'th' if number % 100 in (11, 12, 13) else suffix}"


class Halt(BaseException):
    """Ends a run whose result is known. The World keeps it, so catching this changes nothing."""


class World:
    """One run of a scenario: it follows a schedule, keeps the story and judges the rules."""

    def __init__(
        self, schedule: Schedule = (), source: str | None = None, with_state: bool = False
    ) -> None:
        self.schedule = schedule
        self.source = source
        self.choices: list[Choice] = []
        self.steps: list[Step] = []
        self.exercised: set[str] = set()
        self.story: Story | None = None
        self.misfit: BadSchedule | None = None
        self._with_state = with_state
        self._saved_state: Callable[[], object] | None = None
        self._process: Process | None = None
        self._crash_points: Counter[str] = Counter()

    def choose(self, name: str, options: Mapping[str, T]) -> T:
        """Pick an option. The first is benign; any other is a fault, told by its key."""
        index = self._take(Choice(name, len(options), free=False))
        label = list(options)[index]
        if index:
            self._add(Step("", label, Lane.OUTSIDE, fault=True))
        return options[label]

    def case(self, name: str, options: Mapping[str, T]) -> T:
        """Pick a row of a table. Every row is tried and told by its key; none is a fault."""
        label = list(options)[self._take(Choice(name, len(options), free=True))]
        self._add(Step("", label, Lane.OUTSIDE))
        return options[label]

    def note(self, actor: str, text: str, lane: Lane = Lane.CODE) -> None:
        """Add a step to the story."""
        self._add(Step(actor, text, lane))

    def show_state(self, saved_state: Callable[[], object], *, by_default: bool = False) -> None:
        """Say how to read what is saved, so that a failing story can show it at each step."""
        if self._with_state and not (by_default and self._saved_state):
            self._saved_state = saved_state

    def process(self) -> Process:
        """Start a life of the code under test: `with world.process() as process:`."""
        self._process = Process(self._dies_at, self._note_death, self._crash_points)
        return self._process

    @property
    def running(self) -> Process | None:
        """The process whose block is open, if any. For a store that hands it a resource."""
        return None if self._process is None or self._process.ended else self._process

    @property
    def crashed(self) -> bool:
        """True from a crash until its process has unwound. For a store that must not raise."""
        return self._process is not None and self._process.crashed and not self._process.ended

    def until_done(self, program: Callable[[], T]) -> T:
        """Run a program in a process, and again from its start after every crash."""
        while True:
            with self.process() as process:
                result = program()
            if not process.crashed:
                return result
            self.note("", "a new process starts")

    def crash_point(self, name: str) -> None:
        """Offer the running process a place to die. Outside any process this does nothing."""
        if self._process is not None and not self._process.ended:
            self._process.crash_point(name)

    def ensure_alive(self) -> None:
        """Call this before an effect, so that a process that has crashed cannot have it."""
        if self.story is not None or self.misfit is not None:
            raise Halt
        if self._process is not None and not self._process.ended:
            self._process.ensure_alive()

    def require(self, rule: Rule, holds: object, otherwise: str) -> None:
        """Judge a rule. `otherwise` says what happened instead, and ends the story."""
        if not holds:
            self.fail(rule, otherwise)
        self.ensure_alive()
        self.exercised.add(rule.name)

    def fail(self, rule: Rule, what: str, where: str = "") -> NoReturn:
        self.ensure_alive()
        self.exercised.add(rule.name)
        self.steps.append(self._stamped(Step("", what, where=where)))
        self.story = Story(rule, tuple(self.steps), format_schedule(self.schedule))
        raise Halt

    def fail_with(self, rule: Rule, error: Exception) -> NoReturn:
        """Break a rule because the code under test raised."""
        if isinstance(error, MemoryError):
            raise error
        self.fail(rule, f"your code raised {describe(error)}", locate(error, self.source))

    @contextmanager
    def blame(self, rule: Rule) -> Iterator[None]:
        """Any exception that leaves this block breaks the rule."""
        try:
            yield
        except Exception as error:
            self.fail_with(rule, error)
        self.exercised.add(rule.name)

    def _take(self, choice: Choice) -> int:
        self._ensure_room()
        position = len(self.choices)
        self.choices.append(choice)
        index = self.schedule[position] if position < len(self.schedule) else 0
        if index >= choice.options:
            self.misfit = BadSchedule(f"choice {position + 1} has no option {index}")
            raise Halt
        return index

    def _add(self, step: Step) -> None:
        self._ensure_room()
        self.steps.append(self._stamped(step))

    def _stamped(self, step: Step) -> Step:
        if not self._with_state:
            return step
        state = "" if self._saved_state is None else str(self._saved_state())
        stack = walk_stack(sys._getframe())
        lines = (line for frame, line in stack if frame.f_code.co_filename == self.source)
        return replace(step, state=state, line=next(lines, 0))

    def _ensure_room(self) -> None:
        self.ensure_alive()
        if max(len(self.steps), len(self.choices)) >= MOST_STEPS:
            self.fail(ENDS, f"the run was still going after {MOST_STEPS} steps")

    def _dies_at(self, point: str) -> bool:
        return self._take(Choice(f"crash {point}", 2, free=False)) == 1

    def _note_death(self, when: str) -> None:
        self._add(Step("", f"the process crashes {when}", fault=True))

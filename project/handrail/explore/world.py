"""What a scenario talks to: it makes the choices, keeps the story and judges the rules."""

import hashlib
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from traceback import walk_stack
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any, NoReturn, TypeVar, overload

from handrail.explore.causes import likely_cause
from handrail.explore.families import Family, Sizes, Table, show
from handrail.explore.process import Process
from handrail.explore.schedule import BadSchedule, Choice, ChoiceKind, Schedule, format_schedule
from handrail.explore.story import ENDS, Cause, Lane, Rule, Step, Story
from handrail.explore.tracebacks import describe, locate
from handrail.explore.trail import Trail

MOST_STEPS = 2000
# An unusual input may be a large one, which right code needs many steps for.
MOST_STEPS_WHEN_VARIED = 40_000
LONGEST_STATE = 2000

T = TypeVar("T")
U = TypeVar("U")


class BadScenario(TypeError):
    """A scenario was written in a way that would judge nothing."""


class Halt(BaseException):
    """Ends a run whose result is known. The World keeps it, so catching this changes nothing."""


class World:
    """One run of a scenario: it follows a schedule, keeps the story and judges the rules.

    `merge_below` is the search's bound on faults, or 0 if the search does not merge equal states.
    """

    def __init__(
        self,
        schedule: Schedule = (),
        source: str | None = None,
        with_state: bool = False,
        merge_below: int = 0,
    ) -> None:
        self.schedule = schedule
        self.source = source
        self.choices: list[Choice] = []
        self.steps: list[Step] = []
        self.exercised: set[str] = set()
        self.story: Story | None = None
        self.misfit: BadSchedule | None = None
        self.misuse: BadScenario | None = None
        # The family that this run's unusual input came from, if it has one.
        self.varied: Family[Any] | None = None
        self.trail = Trail(source if with_state else None)
        self._with_state = with_state
        self._saved_state: Callable[[], object] | None = None
        self._process: Process | None = None
        self._crash_points: Counter[str] = Counter()
        self._faults_left = merge_below
        self._durable_state: Callable[[], object] | None = None
        self._options_taken: list[tuple[str, int]] = []
        self._repeats_left = 0
        self._repeated: tuple[str, str] | None = None
        self._is_repeat = False

    def choose(self, name: str, options: Mapping[str, T]) -> T:
        """Pick an option. The first is benign; any other is a fault, told by its key."""
        labels = self._labels(name, options)
        if repeated := next((label for label in labels[1:] if self._repeats(name, label)), None):
            self._add(Step("", f"again, {repeated}", Lane.OUTSIDE))
            return options[repeated]
        index = self._take(Choice(name, len(options), ChoiceKind.FAULT))
        if index:
            self._repeated = self._repeated or (name, labels[index])
            self._add(Step("", labels[index], Lane.OUTSIDE, fault=True))
        return options[labels[index]]

    def case(self, name: str, options: Mapping[str, T]) -> T:
        """Pick a row of a table. Every row is tried and told by its key; none is a fault."""
        label = self._labels(name, options)[self._take(Choice(name, len(options), ChoiceKind.CASE))]
        self._add(Step("", label, Lane.OUTSIDE))
        return options[label]

    @overload
    def vary(self, name: str, plain: T, unusual: Mapping[str, U], faults: int = 0) -> T | U: ...

    @overload
    def vary(
        self, name: str, plain: T, unusual: Family[U] | Iterable[U], faults: int = 0
    ) -> T | U: ...

    def vary(self, name: str, plain: Any, unusual: Any, faults: int = 0) -> Any:
        """Give the `plain` value, or else one of the `unusual` ones: a list, a dict or a family.

        Unusual values are tried last, once every schedule with plain ones has passed. A run gets
        at most one, and at most `faults` faults with it. So they add to a check's cost, and do
        not multiply it. The story tells one by its key in a dict, or else as "`name` is ...".
        """
        family: Family[Any] = unusual if hasattr(unusual, "tried") else Table(unusual)
        if not family.last:
            self.refuse(f"world.vary({name!r}) has no unusual value. Give it at least one.")
        choice = Choice(name, family.last + 1, ChoiceKind.VARIATION, family.tried, faults)
        if not (number := self._take(choice)):
            return plain
        self.varied = family
        self._faults_left = min(self._faults_left, faults)
        value = family.member(number)
        labels = family.labels if isinstance(family, Table) else []
        text = labels[number - 1] if labels else f"{name} is {show(value)}"
        self._add(Step("", text, Lane.OUTSIDE))
        return value

    def repeat_faults(self, times: int = 13) -> int:
        """Also try each single fault up to `times` times over, at the price of one.

        Call this before the first fault is offered. A repeated crash or choice strikes again
        wherever its name comes up. Returns how often a fault may strike in this run.
        """
        count: int = self.vary("the number of times that one fault strikes", 1, Sizes(times, 2), 1)
        self._repeats_left = count - 1
        return count

    def merge_crashes(self, durable_state: Callable[[], object]) -> None:
        """Let the search skip a crash that leaves the same state as one that it has tried.

        `durable_state()` must cover everything that decides the rest of the run after a crash:
        the stores, the world outside, what the scenario has counted, and how far it has come.
        Its repr is compared. The options that `case`, `vary` and `choose` took are added to it.
        """
        self._durable_state = durable_state

    def refuse(self, why: str) -> NoReturn:
        """End the whole search with BadScenario, even if the code under test catches errors."""
        self.misuse = BadScenario(why)
        raise Halt

    def refuse_unrun(self, what: str, result: object) -> None:
        """Refuse a coroutine or a generator, whose code has not run and so was not judged."""
        if isinstance(result, CoroutineType | GeneratorType):
            result.close()
        elif not isinstance(result, AsyncGeneratorType):
            return
        kind = "a generator" if isinstance(result, GeneratorType) else "async"
        self.refuse(
            f"{what} is {kind}, so its code never ran. Use a plain function; that may call "
            "asyncio.run(...) or list(...)."
        )

    def note(self, actor: str, text: str, lane: Lane = Lane.CODE) -> None:
        """Add a step to the story, with the state as it is now: note a write after making it."""
        self._add(Step(actor, text, lane))

    def update_state(self) -> None:
        """Show the present state beside the latest step, which was told before its write."""
        if self._with_state and self.story is None and 0 < len(self.steps) <= MOST_STEPS:
            self.steps[-1] = replace(self.steps[-1], state=self._state())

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
                self.refuse_unrun("the program given to until_done", result)
                return result
            self.note("", "a new process starts")

    def crash_point(self, name: str) -> None:
        """Offer the running process a place to die. Outside any process this does nothing."""
        if self._process is not None and not self._process.ended:
            self._process.crash_point(name)

    def ensure_alive(self) -> None:
        """Call this before an effect, so that a process that has crashed cannot have it."""
        if self.story is not None or self.misfit is not None or self.misuse is not None:
            raise Halt
        if self._process is not None and not self._process.ended:
            self._process.ensure_alive()

    def require(self, rule: Rule, holds: object, otherwise: str) -> None:
        """Judge a rule. `otherwise` says what happened instead, and ends the story."""
        self.refuse_unrun(f"the condition of the rule `{rule.name}`", holds)
        if not holds:
            self.fail(rule, otherwise)
        self.ensure_alive()
        self.exercised.add(rule.name)

    def fail(self, rule: Rule, what: str, where: str = "", cause: Cause | None = None) -> NoReturn:
        self.ensure_alive()
        self.exercised.add(rule.name)
        last = Step("", what, where=where, line=self.trail.last_line)
        self.steps.append(self._stamped(last, is_last=True))
        self.story = Story(rule, tuple(self.steps), format_schedule(self.schedule), cause)
        raise Halt

    def fail_with(self, rule: Rule, error: Exception) -> NoReturn:
        """Break a rule because the code under test raised."""
        if isinstance(error, MemoryError):
            raise error
        # Like the saved state, a cause is worked out only for a story that will be shown.
        cause = likely_cause(error) if self._with_state else None
        self.fail(rule, f"your code raised {describe(error)}", locate(error, self.source), cause)

    @contextmanager
    def blame(self, rule: Rule) -> Iterator[None]:
        """Any exception that leaves this block breaks the rule."""
        try:
            yield
        except Exception as error:
            self.fail_with(rule, error)
        self.exercised.add(rule.name)

    def _labels(self, name: str, options: Mapping[str, object]) -> list[str]:
        if not options:
            self.refuse(f"the choice {name!r} has no options. Give it at least one.")
        return list(options)

    def _repeats(self, name: str, label: str) -> bool:
        """Whether this is the run's fault, and is due to strike once more."""
        due = self._repeats_left > 0 and self._repeated == (name, label)
        self._repeats_left -= due
        return due

    def _take(self, choice: Choice, *, is_crash: bool = False) -> int:
        self._ensure_room()
        position = len(self.choices)
        self.choices.append(choice)
        index = self.schedule[position] if position < len(self.schedule) else 0
        if index >= choice.options:
            self.misfit = BadSchedule(f"choice {position + 1} has no option {index}")
            raise Halt
        if index:
            self._faults_left -= choice.kind is ChoiceKind.FAULT
            self._options_taken += [] if is_crash else [(choice.name, index)]
        return index

    def _add(self, step: Step) -> None:
        self._ensure_room()
        self.steps.append(self._stamped(step))

    def _stamped(self, step: Step, *, is_last: bool = False) -> Step:
        # Of a very long run, only the last step pays for this.
        if not self._with_state or (len(self.steps) > MOST_STEPS and not is_last):
            return step
        stack = walk_stack(sys._getframe())
        lines = (line for frame, line in stack if frame.f_code.co_filename == self.source)
        return replace(step, state=self._state(), line=next(lines, step.line))

    def _state(self) -> str:
        return "" if self._saved_state is None else str(self._saved_state())[:LONGEST_STATE]

    def _ensure_room(self) -> None:
        self.ensure_alive()
        most = MOST_STEPS if self.varied is None else MOST_STEPS_WHEN_VARIED
        if max(len(self.steps), len(self.choices)) >= most:
            self.fail(ENDS, f"the run was still going after {most} steps")

    def _dies_at(self, when: str) -> bool:
        assert self._process is not None
        point = self._process.last_point
        self._is_repeat = self._repeats("crash", point)
        if self._is_repeat:
            return True
        state, steps = self._state_after_crash(point), len(self.steps)
        choice = Choice(f"crash {when}", 2, ChoiceKind.FAULT, state=state, steps=steps)
        dies = self._take(choice, is_crash=True) == 1
        if dies:
            self._repeated = self._repeated or ("crash", point)
        return dies

    def _state_after_crash(self, point: str) -> str:
        """A digest for merging. It is read only where the search could add a crash."""
        past_schedule = len(self.choices) >= len(self.schedule)
        if self._durable_state is None or self._faults_left <= 0 or not past_schedule:
            return ""
        # A crash that will strike again has a future of its own at each point.
        repeating = (point, self._repeats_left) if self._repeats_left else None
        state = repr((self._options_taken, repeating, self._durable_state()))
        return hashlib.sha256(state.encode(errors="backslashreplace")).hexdigest()[:32]

    def _note_death(self, when: str) -> None:
        self._add(Step("", f"the process crashes {when}", fault=not self._is_repeat))
        self._is_repeat = False

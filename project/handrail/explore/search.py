"""The search: rerun a scenario for every schedule, the simplest first.

A run follows its schedule and is benign from there on. Each choice that it met past the end
of its schedule gives new schedules, one for every other option. So each is run exactly once.
Schedules with plain inputs come first, by their number of faults; then those with an unusual one.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from handrail.explore.report import Outcome, Report
from handrail.explore.schedule import (
    BadSchedule,
    Choice,
    ChoiceKind,
    Schedule,
    format_schedule,
    parse_schedule,
)
from handrail.explore.story import NO_ERROR, Story
from handrail.explore.tracebacks import locate
from handrail.explore.world import Halt, World

MOST_SHRINKING_RUNS = 150

Scenario = Callable[[World], object]
RunSchedule = Callable[[Schedule], World]
RunEach = Callable[[RunSchedule, Sequence[Schedule]], Iterator[World]]
LookAhead = Callable[[Sequence[Schedule]], object]


def explore(
    scenario: Scenario,
    faults: int = 2,
    *,
    seconds: float | None = None,
    every_rule: bool = False,
    source: str | None = None,
    clock: Callable[[], float] = time.process_time,
    run_each: RunEach = map,
    so_far: Callable[[Report], object] = lambda report: None,
    merge: bool = True,
    look_ahead: LookAhead | None = None,
    rerun_stories: bool = True,
) -> Report:
    """Try every schedule with at most `faults` faults.

    The search ends with the first number of faults at which a rule breaks, unless `every_rule`
    asks for all that can break. `source` names the file under test: an exception that never
    passed through it is then the scenario's own bug, and is raised instead of reported.

    `run_each` runs a round of schedules and yields their worlds in order. Before each round,
    `look_ahead` is told of the schedules that already wait for later ones. `so_far` is told of
    each number of faults that has passed, when the search goes on to the next.
    `merge=False` ignores `world.merge_crashes`.

    Each story is run once more, which adds its saved states and shows that it repeats. A caller
    that does so itself passes `rerun_stories=False`. Raises BadScenario if nothing could be judged.
    """
    if faults < 0:
        raise ValueError(f"faults must be 0 or more, not {faults}")
    deadline = None if seconds is None else clock() + seconds
    search = _Search(scenario, faults, source, run_each, merge, rerun_stories)
    try:
        for _ in search.runs(every_rule, so_far, look_ahead):
            if deadline is not None and clock() > deadline:
                return search.report(Outcome.OUT_OF_TIME)
        return search.report(Outcome.FAILED if search.shortest else Outcome.PASSED)
    except _Differs as difference:
        return Report(Outcome.NOT_DETERMINISTIC, search.tried, faults, difference=str(difference))


def replay(scenario: Scenario, schedule: str, *, source: str | None = None) -> World:
    """Run one schedule. The returned world has its `steps`, and a `story` if a rule broke."""
    options = parse_schedule(schedule)
    world = _run(scenario, World(options, source, with_state=True))
    if world.misfit is not None:
        raise BadSchedule(f"schedule {schedule} does not fit this code: {world.misfit}")
    if world.story is None and any(options[len(world.choices) :]):
        raise BadSchedule(f"schedule {schedule} does not fit this code: the run ends sooner")
    return world


def _run(scenario: Scenario, world: World) -> World:
    try:
        with world.trail.following():
            world.refuse_unrun("the scenario", scenario(world))
    except Halt:
        pass
    except Exception as error:
        if world.story is None and not locate(error, world.source):
            raise
        with suppress(Halt):
            world.fail_with(NO_ERROR, error)
    if world.misuse is not None:
        raise world.misuse
    return world


class _Differs(Exception):
    """Two runs that made the same choices did not behave the same."""


class _Level(NamedTuple):
    """How simple a schedule is. Levels are searched in their sorted order."""

    varied: bool
    faults: int


class _Search:
    def __init__(
        self,
        scenario: Scenario,
        faults: int,
        source: str | None,
        run_each: RunEach,
        merge: bool,
        rerun_stories: bool,
    ) -> None:
        self.scenario = scenario
        self.run_each = run_each
        self.faults = faults
        self.source = source
        self.merge = merge
        self.rerun_stories = rerun_stories
        self.tried = 0
        self.benign_passed = False
        self.offered_faults = False
        self.exercised: set[str] = set()
        # For each broken rule: the simplest run that broke it, behind what it is sorted by.
        self.shortest: dict[str, tuple[tuple[_Level, int, int], World]] = {}
        # For each level: schedules to run, each with the choices that its parent met.
        self.waiting: dict[_Level, list[tuple[Schedule, list[Choice]]]] = {
            _Level(False, 0): [((), [])]
        }
        # For each state that a crash left: the fewest faults, then steps, that led to it.
        self.crash_states: dict[str, tuple[int, int]] = {}

    def runs(
        self, every_rule: bool, so_far: Callable[[Report], object], look_ahead: LookAhead | None
    ) -> Iterator[None]:
        """Run the schedules, and hand control back before each."""
        while self.waiting and (every_rule or not self.shortest):
            level = min(self.waiting)
            if level.faults and not level.varied and not self.shortest:
                so_far(replace(self.report(Outcome.PASSED), faults=level.faults - 1))
            # A case adds schedules of the same level: the next round.
            while this_round := self.waiting.pop(level, None):
                worlds = self._start([schedule for schedule, _ in this_round], look_ahead)
                for schedule, expected in this_round:
                    yield
                    world = next(worlds)
                    self._judge(level, world, expected)
                    if not schedule:
                        self._repeat(world, look_ahead)
                # Running to its end lets `run_each` put away whatever it used.
                next(worlds, None)

    def report(self, outcome: Outcome) -> Report:
        found = sorted(self.shortest.values(), key=lambda each: each[0])
        stories = (self._shrunk(world) for _, world in found)
        return Report(
            outcome,
            self.tried,
            self.faults,
            tuple(map(self._with_state, stories) if self.rerun_stories else stories),
            frozenset(self.exercised),
            self.benign_passed,
            offered_faults=self.offered_faults,
        )

    def _start(self, schedules: list[Schedule], look_ahead: LookAhead | None) -> Iterator[World]:
        if look_ahead is not None:
            later = (self.waiting[each] for each in sorted(self.waiting))
            look_ahead([schedule for each in later for schedule, _ in each])
        return self.run_each(self._run, schedules)

    def _repeat(self, benign: World, look_ahead: LookAhead | None) -> None:
        """Run the first schedule again, to see that the scenario does the same."""
        if look_ahead is None or benign.story is not None:
            again = self._run(())
        else:
            # As a round of its own, so that other cores can start on the schedules that wait.
            (again,) = self._start([()], look_ahead)
        _compare(benign, again)
        self.benign_passed = benign.story is None

    def _run(self, schedule: Schedule) -> World:
        merge_below = self.faults if self.merge else 0
        return _run(self.scenario, World(schedule, self.source, merge_below=merge_below))

    def _judge(self, level: _Level, world: World, expected: list[Choice]) -> None:
        schedule = world.schedule
        self.tried += 1
        if world.choices[: len(schedule)] != expected[: len(schedule)]:
            raise _Differs("two runs came to different choices")
        self.exercised |= world.exercised
        if world.story is not None:
            # A family lists its simplest members first, however many steps they take.
            rank = (level, 0 if level.varied else len(world.steps), self.tried)
            name = world.story.rule.name
            if name not in self.shortest or rank < self.shortest[name][0]:
                self.shortest[name] = (rank, world)
        self._branch(level, world)

    def _branch(self, level: _Level, world: World) -> None:
        """Queue a schedule for every other option of each choice past the end of this one."""
        bound = self.faults
        if level.varied:
            bound = min(bound, world.choices[_variation_in(world)].most_faults)
        for position in range(len(world.schedule), len(world.choices)):
            choice = world.choices[position]
            options: Sequence[int] = range(1, choice.options)
            if choice.kind is ChoiceKind.CASE:
                next_level = level
            elif choice.kind is ChoiceKind.VARIATION:
                if level.varied or level.faults > choice.most_faults:
                    continue
                next_level, options = _Level(True, level.faults), choice.tried
            else:
                self.offered_faults |= bool(options)
                next_level = _Level(level.varied, level.faults + 1)
                if next_level.faults > bound or self._is_merged(choice, next_level.faults):
                    continue
            if options:
                prefix = world.schedule + (0,) * (position - len(world.schedule))
                self.waiting.setdefault(next_level, []).extend(
                    ((*prefix, option), world.choices) for option in options
                )

    def _is_merged(self, crash: Choice, faults: int) -> bool:
        """Whether a crash that leaves this state is already queued, with a story no longer."""
        if not crash.state:
            return False
        cost, best = (faults, crash.steps), self.crash_states.get(crash.state)
        if best is not None and best <= cost:
            return True
        self.crash_states[crash.state] = cost
        return False

    def _shrunk(self, world: World) -> Story:
        """The story of the simplest member of the run's family that breaks the same rule."""
        assert world.story is not None
        story, family, runs_left = world.story, world.varied, MOST_SHRINKING_RUNS
        if family is None:
            return story
        schedule, position = list(world.schedule), _variation_in(world)
        candidates = iter(family.simpler(schedule[position]))
        while runs_left and (number := next(candidates, 0)):
            runs_left -= 1
            schedule[position] = number
            simpler = self._run(tuple(schedule))
            if simpler.story is not None and simpler.story.rule == story.rule:
                # The smaller run may have ended before the faults that the larger one met.
                del schedule[len(simpler.choices) :]
                story = replace(simpler.story, schedule=format_schedule(schedule))
                candidates = iter(family.simpler(number))
        return story

    def _with_state(self, story: Story) -> Story:
        # Reading the saved state at each step is slow, so only the stories shown pay for it.
        world = World(parse_schedule(story.schedule), self.source, with_state=True)
        again = _run(self.scenario, world).story
        if again is None or again.rule != story.rule:
            raise _Differs(f"one run broke the rule that {story.rule.text}, and the next did not")
        return again


def _variation_in(world: World) -> int:
    """The position of the choice at which a run took its unusual input."""
    taken = zip(world.choices, world.schedule, strict=False)
    varied = [bool(option) and choice.kind is ChoiceKind.VARIATION for choice, option in taken]
    return varied.index(True)


def _compare(first: World, second: World) -> None:
    if first.story and second.story and first.story.rule == second.story.rule:
        # The failure repeats. Its words may not, if they hold an object's address.
        return
    texts = ([step.text for step in world.steps] for world in (first, second))
    for number, (one, other) in enumerate(zip_longest(*texts, fillvalue="the end"), start=1):
        if one != other:
            raise _Differs(f"step {number} was {one!r} in one run and {other!r} in the next")
    if first.choices != second.choices:
        raise _Differs("two runs came to different choices")

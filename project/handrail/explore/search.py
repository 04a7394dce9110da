"""The search: rerun a scenario for every schedule, those with the fewest faults first.

A run follows its schedule and is benign from there on. Each choice that it met past the end
of its schedule gives new schedules, one for every other option. So each is run exactly once.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from handrail.explore.exceptions import locate
from handrail.explore.report import Outcome, Report
from handrail.explore.schedule import BadSchedule, Choice, Schedule, parse_schedule
from handrail.explore.story import NO_ERROR, Story
from handrail.explore.world import Halt, World

Scenario = Callable[[World], object]
RunSchedule = Callable[[Schedule], World]
RunEach = Callable[[RunSchedule, Sequence[Schedule]], Iterator[World]]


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
) -> Report:
    """Try every schedule with at most `faults` faults.

    The search ends with the first number of faults at which a rule breaks, unless `every_rule`
    asks for all that can break. `source` names the file under test: an exception that never
    passed through it is then the scenario's own bug, and is raised instead of reported.

    `run_each` runs a round of schedules and yields their worlds in order. `so_far` is told of
    each number of faults that has passed, when the search goes on to the next.
    """
    if faults < 0:
        raise ValueError(f"faults must be 0 or more, not {faults}")
    deadline = None if seconds is None else clock() + seconds
    search = _Search(scenario, faults, source, run_each)
    try:
        for _ in search.runs(every_rule, so_far):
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
        scenario(world)
    except Halt:
        pass
    except Exception as error:
        if world.story is None and not locate(error, world.source):
            raise
        with suppress(Halt):
            world.fail_with(NO_ERROR, error)
    return world


class _Differs(Exception):
    """Two runs that made the same choices did not behave the same."""


class _Search:
    def __init__(
        self, scenario: Scenario, faults: int, source: str | None, run_each: RunEach
    ) -> None:
        self.scenario = scenario
        self.run_each = run_each
        self.faults = faults
        self.source = source
        self.tried = 0
        self.benign_passed = False
        self.exercised: set[str] = set()
        self.shortest: dict[str, tuple[tuple[int, int, int], Story]] = {}
        # For each number of faults: schedules to run, each with the choices its parent met.
        self.waiting: dict[int, list[tuple[Schedule, list[Choice]]]] = {0: [((), [])]}

    def runs(self, every_rule: bool, so_far: Callable[[Report], object]) -> Iterator[None]:
        """Run the schedules, and hand control back before each."""
        level = 0
        while level in self.waiting and (every_rule or not self.shortest):
            if level and not self.shortest:
                so_far(replace(self.report(Outcome.PASSED), faults=level - 1))
            # A free choice adds schedules with the same number of faults: the next round.
            while this_round := self.waiting.pop(level, None):
                worlds = self.run_each(self._run, [schedule for schedule, _ in this_round])
                for _, expected in this_round:
                    yield
                    self._judge(level, next(worlds), expected)
                # Running to its end lets `run_each` put away whatever it used.
                next(worlds, None)
            level += 1

    def report(self, outcome: Outcome) -> Report:
        stories = tuple(self._with_state(story) for _, story in sorted(self.shortest.values()))
        exercised = frozenset(self.exercised)
        return Report(outcome, self.tried, self.faults, stories, exercised, self.benign_passed)

    def _run(self, schedule: Schedule) -> World:
        return _run(self.scenario, World(schedule, self.source))

    def _judge(self, level: int, world: World, expected: list[Choice]) -> None:
        schedule = world.schedule
        self.tried += 1
        if not schedule:
            _compare(world, self._run(()))
            self.benign_passed = world.story is None
        if world.choices[: len(schedule)] != expected[: len(schedule)]:
            raise _Differs("two runs came to different choices")
        self.exercised |= world.exercised
        if world.story is not None:
            found = ((level, len(world.steps), self.tried), world.story)
            name = world.story.rule.name
            self.shortest[name] = min(found, self.shortest.get(name, found))
        self._branch(level, world)

    def _branch(self, level: int, world: World) -> None:
        for position in range(len(world.schedule), len(world.choices)):
            choice = world.choices[position]
            cost = level if choice.free else level + 1
            if cost <= self.faults:
                prefix = world.schedule + (0,) * (position - len(world.schedule))
                self.waiting.setdefault(cost, []).extend(
                    ((*prefix, option), world.choices) for option in range(1, choice.options)
                )

    def _with_state(self, story: Story) -> Story:
        # Reading the saved state at each step is slow, so only the stories shown pay for it.
        world = World(parse_schedule(story.schedule), self.source, with_state=True)
        again = _run(self.scenario, world).story
        if again is None or again.rule != story.rule:
            raise _Differs(f"one run broke the rule that {story.rule.text}, and the next did not")
        return again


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

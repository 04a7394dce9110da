"""Saves the search from running again what comes before a crash.

A crash leaves only the stores. So each run saves them at its crash points, and a later schedule
that crashes at one of those starts from there. The part that it skips was judged in the earlier
run. A search with `merge=False` saves nothing, and so runs every schedule in full.
"""

from copy import copy
from dataclasses import dataclass, field

from handrail.conformance.durable import DurableState
from handrail.conformance.harness import GraphHarness, GraphSource
from handrail.explore import World
from handrail.explore.schedule import Choice, ChoiceKind, Schedule
from handrail.explore.story import Step


@dataclass(frozen=True)
class _Savepoint:
    """A run as it stood at a crash point. `crash_points` has its name, and all earlier ones."""

    state: DurableState
    choices: list[Choice]
    crash_points: dict[int, str]
    steps: list[Step]


@dataclass
class _Search:
    """The savepoints of one search, each under the options that led to it."""

    code: GraphSource | None
    savepoints: dict[Schedule, _Savepoint] = field(default_factory=dict)
    already_run: set[Schedule] = field(default_factory=set)


_current = _Search(None)


def skip_to_last_crash(harness: GraphHarness) -> bool:
    """Take the run to just after its schedule's last crash, if an earlier run came past there.

    Returns whether it did. Either way, this run's own crash points are saved and merged.
    """
    world, schedule = harness.world, harness.world.schedule
    search = _search_of(harness)
    world.merge_crashes(lambda: _save(harness, search))
    # A schedule is run again for its story, which shows the state at every step.
    if schedule in search.already_run:
        return False
    search.already_run.add(schedule)
    for position in reversed(range(len(schedule))):
        if schedule[position] and (saved := search.savepoints.get(schedule[:position])):
            _repeat_choices(world, saved)
            world.steps = copy(saved.steps)
            harness.crash_points = copy(saved.crash_points)
            harness.crash_with(saved.state, saved.crash_points[position])
            return True
    return False


def _search_of(harness: GraphHarness) -> _Search:
    global _current
    # Every search begins with the empty schedule.
    if not harness.world.schedule or _current.code is not harness.code:
        _current = _Search(harness.code)
    return _current


def _save(harness: GraphHarness, search: _Search) -> object:
    """Save the run at this crash point, and return what equal crashes have in common."""
    world, state = harness.world, harness.durable_state()
    options = world.schedule + (0,) * (len(world.choices) - len(world.schedule))
    search.savepoints[options] = _Savepoint(
        state, copy(world.choices), copy(harness.crash_points), copy(world.steps)
    )
    return state.essentials()


def _repeat_choices(world: World, saved: _Savepoint) -> None:
    """Ask the world the same questions again, so that it counts its faults as it did then."""
    for position, choice in enumerate(saved.choices):
        options = dict.fromkeys(map(str, range(choice.options)))
        if position in saved.crash_points:
            with world.process():
                world.crash_point(saved.crash_points[position])
        elif choice.kind is ChoiceKind.FAULT:
            world.choose(choice.name, options)
        elif choice.kind is ChoiceKind.CASE:
            world.case(choice.name, options)
        else:
            world.vary(choice.name, None, range(1, choice.options))

"""Lets a run start in its middle, from a copy of an earlier run that made the same choices.

After a crash, and at a pause, a run is no more than what is stored. So it need not run the graph
again to get there. Only its World has to catch up, by being told the same things once more.
"""

from collections import defaultdict
from copy import copy
from typing import Any, NamedTuple

from handrail.explore import Crash, World
from handrail.explore.schedule import Schedule
from handrail.testing.caller import ThreadStatus

_Entry = tuple[str, tuple[Any, ...]]


class JournalledWorld:
    """A World that keeps a journal of the calls that move its run on."""

    def __init__(self, world: World) -> None:
        self.journal: list[_Entry] = []
        self._world = world

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._world, name)
        if name not in ("note", "choose", "case", "crash_point", "process"):
            return found

        def call(*arguments: Any) -> Any:
            self.journal.append((name, arguments))
            return found(*arguments)

        return call

    def catch_up(self, journal: list[_Entry]) -> None:
        for name, arguments in journal:
            try:
                getattr(self, name)(*arguments)
            except Crash as crash:
                self.running.__exit__(Crash, crash, None)


class Bookmark(NamedTuple):
    """A copy of a run. `status` is None if the run has just crashed."""

    journal: list[_Entry]
    progress: list[dict[str, Any]]
    status: ThreadStatus | None


class Bookmarks:
    """Bookmarks, by the options that a run must have taken to come to each."""

    def __init__(self) -> None:
        self._by_options: dict[Schedule, Bookmark] = {}
        self._fewest_steps: dict[str, int] = {}

    def is_wanted_for_a_crash(self, world: World) -> bool:
        """Whether the search may try a crash at the point that the run has just passed."""
        crash = world.choices[-1]
        if not crash.state or self._fewest_steps.get(crash.state, crash.steps + 1) <= crash.steps:
            return False
        self._fewest_steps[crash.state] = crash.steps
        return True

    def add(self, world: World, bookmark: Bookmark) -> None:
        options = (world.schedule + (0,) * len(world.choices))[: len(world.choices)]
        self._by_options[options if bookmark.status else (*options[:-1], 1)] = bookmark

    def furthest_on(self, schedule: Schedule) -> Bookmark | None:
        starts = (schedule[:length] for length in range(len(schedule), 0, -1))
        return next((self._by_options[each] for each in starts if each in self._by_options), None)


def copied(value: Any) -> Any:
    """A copy of nested dicts and of the lists in them. What those hold is never changed."""
    if type(value) not in (dict, defaultdict):
        return copy(value) if type(value) is list else value
    twin = copy(value)
    for name, item in value.items():
        if isinstance(item, (dict, list)):
            twin[name] = copied(item)
    return twin

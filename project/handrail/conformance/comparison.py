"""Runs one schedule on a graph and on the hand-written driver, and finds where they part.

The runner can use this file as it uses checks.py. The finding then comes back as the last steps
of the story, under the actors `both`, `graph` and `driver`.
"""

from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

from handrail.conformance.baseline import driver_steps
from handrail.conformance.checks import DEFINES, FAULTS, RULES, play
from handrail.conformance.recorder import RecordingRig, TapeEnds
from handrail.conformance.rig import Loadable
from handrail.explore import World

__all__ = ["DEFINES", "FAULTS", "RULES", "Difference", "first_difference", "scenario"]


@dataclass(frozen=True)
class Difference:
    shared: list[str]
    graph: str
    driver: str


def first_difference(world: World, code: Loadable) -> Difference | None:
    rig = RecordingRig(world, code)
    with suppress(TapeEnds):
        play(rig)
    # The store that the story was showing is closed by now.
    world.show_state(str)
    shared: list[str] = []
    for tape in rig.referee.tapes:
        for graph, driver in zip_longest(
            tape.steps, driver_steps(tape), fillvalue="goes no further"
        ):
            if graph != driver:
                return Difference(shared, graph, driver)
            shared.append(graph)
    return None


def scenario(world: World, code: Loadable) -> None:
    if difference := first_difference(world, code):
        for step in difference.shared:
            world.note("both", step)
        world.note("graph", difference.graph)
        world.note("driver", difference.driver)

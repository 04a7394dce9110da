"""The desk under the explorer: both stores in RAM, and one simulated crash at each boundary."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass

from langgraph.checkpoint.memory import InMemorySaver

from handrail.engine import Engine, Store
from handrail.explore import World, explore
from handrail.labs.desk.desk import Desk
from handrail.labs.desk.proof.boundaries import Boundaries
from handrail.labs.desk.proof.situations import (
    Ending,
    Situation,
    ask,
    ending,
    saved,
    see_through,
)

NO_CRASH = "nowhere"


@dataclass(frozen=True)
class Aftermath:
    """How many checkpoints the crash left, and how the run ended."""

    checkpoints: int
    ending: Ending


class _CheckpointsInRam:
    def __init__(self) -> None:
        self.disk = InMemorySaver()

    @contextmanager
    def saver(self) -> Iterator[InMemorySaver]:
        yield copy(self.disk)

    def set_aside(self) -> None:
        raise AssertionError("the desk gave up on checkpoints that nothing had damaged")


def count_checkpoints(desk: Desk) -> int:
    with desk.checkpoints.saver() as saver:
        return len(list(saver.list(None)))


def simulate(situation: Situation) -> dict[str, Aftermath]:
    """What comes of a crash at each boundary, by its name and in the order that they are met."""
    found: dict[str, Aftermath] = {}

    def scenario(world: World) -> None:
        calls: list[str] = []
        checkpoints = _CheckpointsInRam()
        with Store() as store:

            def new_desk() -> Desk:
                return Desk(Engine(store=copy(store), **situation.parts(calls.append)), checkpoints)

            if situation.victim is not ask:
                ask(new_desk())
            with world.process() as process:
                victim = new_desk()
                Boundaries(victim, process.crash_point)
                situation.victim(victim)
            desk = new_desk()
            left, kept = saved(desk), count_checkpoints(desk)
            see_through(desk)
            where = world.choices[-1].name.removeprefix("crash ") if process.crashed else NO_CRASH
            found[where] = Aftermath(kept, ending(desk, left, "".join(calls)))

    explore(scenario, faults=1).assert_passed()
    return found

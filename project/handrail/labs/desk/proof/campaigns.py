"""Which kills are made, and what each is held against."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from handrail.labs.desk.proof.killed import OPENING, trial
from handrail.labs.desk.proof.simulated import NO_CRASH, Aftermath, simulate
from handrail.labs.desk.proof.situations import SITUATIONS, Ending, broken_promises


@dataclass(frozen=True)
class Kill:
    situation: str
    moment: str
    ending: Ending
    problems: list[str]


@cache
def simulated(name: str) -> Mapping[str, Aftermath]:
    return simulate(SITUATIONS[name])


def at_boundaries(name: str, every: int = 1) -> Iterator[Kill]:
    """Kill at each boundary. All that follows must equal what followed the simulated crash."""
    crashes = simulated(name)
    with trial(name) as unharmed:
        boundaries = unharmed.boundaries()
    shared = [each for each in boundaries if each.startswith(("before", "after"))]
    if [NO_CRASH, *shared] != list(crashes):
        raise AssertionError(f"{name}: the real run and the simulated one make different writes")
    for boundary in boundaries[::every]:
        with trial(name) as desk:
            desk.kill_at(boundary)
            real = desk.aftermath()
        problems = broken_promises(SITUATIONS[name], real.ending)
        if boundary.startswith(OPENING):
            problems += _unforeseen(name, real.ending)
        # A kill inside a transaction must leave what a crash before it leaves.
        elif real != (expected := crashes[boundary.replace("inside", "before", 1)]):
            problems.append(f"the kill left {real}, and the simulated crash left {expected}")
        yield Kill(name, boundary, real.ending, problems)


def at_random(kills: int, seed: int, names: Sequence[str] = tuple(SITUATIONS)) -> Iterator[Kill]:
    """Kill part of the way through a step. A child that finishes first is not counted.

    The seed fixes the situations and the fractions; the scheduler has its say in the rest.
    """
    dice = random.Random(seed)
    takes: dict[str, float] = {}
    for number in range(kills):
        name, fraction, again = dice.choice(names), dice.random(), dice.random()
        simulated(name)
        landed = False
        while not landed:
            with trial(name) as desk:
                took = desk.kill_after(takes[name] * fraction if name in takes else 600)
                if took is not None:
                    takes[name] = took
                    continue
                landed = True
                twice = number % 2 == 1 and desk.kill_after(takes[name] * again, True) is None
                end = desk.aftermath().ending
        problems = broken_promises(SITUATIONS[name], end)
        if number % 2 == 0:
            problems += _unforeseen(name, end)
        moment = f"{fraction:.0%} of the way{', and again in the recovery' if twice else ''}"
        yield Kill(name, moment, end, problems)


def _unforeseen(name: str, end: Ending) -> list[str]:
    foreseen = any(end == crash.ending for crash in simulated(name).values())
    return [] if foreseen else [f"no simulated crash ends as this kill did: {end}"]

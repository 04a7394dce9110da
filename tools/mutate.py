"""Mutation testing: makes small changes to each solution, and counts how many the checks catch.

    python tools/mutate.py [NAME...] [--module N] [--jobs N]

A mutant that passes is a survivor. Tighten the check until it fails or, if it behaves as the task
allows, list it in the exercise's mistakes.toml with the reason:

    [equivalent]
    "retry: 3 -> 4" = "The task sets no number of tries."

The run fails on a survivor that is not listed, and on a listing that no survivor matches. A listed
mutant still counts against the rate, and over the whole course that must reach 95%.
"""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from mutants import mutants_of

from handrail.authoring.mistakes import read_equivalent_mutants
from handrail.course.catalogue import Exercise, load_course
from handrail.runner.command import Runner
from handrail.runner.verdict import Status

TARGET = 0.95


@dataclass(frozen=True)
class Tally:
    """How many mutants one exercise has, and how many of them pass its checks."""

    name: str
    mutants: int
    survivors: int
    problems: list[str]


def check_mutants(exercise: Exercise) -> Tally:
    source = exercise.solution.read_text(encoding="utf-8")
    listed = read_equivalent_mutants(exercise)
    mutants = mutants_of(source)
    with Runner() as runner:

        def status(text: str) -> Status:
            return runner.run(exercise.check(text.encode())).status

        if (unchanged := status(source)) is not Status.PASSED:
            return Tally(exercise.name, 0, 0, [f"the solution itself is {unchanged}"])
        survivors = {each.name: each for each in mutants if status(each.source) is Status.PASSED}
    problems = [
        f"survives, from line {mutant.line}: {json.dumps(name)}"
        for name, mutant in survivors.items()
        if name not in listed
    ]
    problems += [f"listed, but no survivor: {name}" for name in listed if name not in survivors]
    return Tally(exercise.name, len(mutants), len(survivors), problems)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*")
    parser.add_argument("--module", type=int, action="append", default=[])
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    course = load_course()
    chosen = [course.exercise(name) for name in options.names]
    chosen += [each for number in options.module for each in course.module(number).exercises]
    tallies = []
    with ThreadPoolExecutor(options.jobs) as pool:
        for tally in pool.map(check_mutants, chosen or course.exercises):
            tallies.append(tally)
            print(f"{tally.name:<28}{tally.mutants - tally.survivors:>4} of {tally.mutants} caught")
            print("".join(f"    {problem}\n" for problem in tally.problems), end="", flush=True)
    total = sum(tally.mutants for tally in tallies)
    caught = total - sum(tally.survivors for tally in tallies)
    problems = sum(len(tally.problems) for tally in tallies)
    print(
        f"\n{caught} of {total} mutants caught ({caught / max(total, 1):.1%}); {problems} to mend."
    )
    return int(problems > 0 or (not chosen and caught < TARGET * total))


if __name__ == "__main__":
    sys.exit(main())

"""Mutation testing: makes small changes to each solution, and counts how many the checks catch.

    python tools/mutate.py [NAME...] [--module N] [--family slips|habits] [--jobs N]

There are two families: slips of one token (mutants.py), and habits (habit_mutants.py).

A mutant that passes is a survivor. Tighten the check until it fails or, if it behaves as the task
allows, list it in the exercise's mistakes.toml with the reason:

    [equivalent]
    "retry: 3 -> 4" = "The task sets no number of tries."

The run fails on a survivor that is not listed, and on a listing that no survivor matches. A listed
mutant still counts against its family's rate, which has a target for the whole course.
"""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from habit_mutants import PREFIX, habit_mutants_of
from mutants import mutants_of

from handrail.authoring.mistakes import read_equivalent_mutants
from handrail.course.catalogue import Exercise, load_course
from handrail.course.errors import CourseError
from handrail.runner.command import Runner
from handrail.runner.verdict import Status

TARGETS = {"slips": 0.97, "habits": 0.95}


@dataclass(frozen=True)
class Tally:
    """How many mutants one exercise has, and how many of them pass its checks."""

    name: str
    mutants: int
    survivors: int
    problems: list[str]


def check_mutants(family: str, exercise: Exercise) -> Tally:
    source = exercise.solution.read_text(encoding="utf-8")
    habits = family == "habits"
    listed = [
        each for each in read_equivalent_mutants(exercise) if each.startswith(PREFIX) == habits
    ]
    # Where the answer is itself a test, it has no input that a habit could mishandle.
    if habits and "judge_test" in (exercise.folder / "checks.py").read_text(encoding="utf-8"):
        return Tally(exercise.name, 0, 0, [])
    with Runner() as runner:

        def status(text: str) -> Status:
            return runner.run(exercise.full_check(text.encode())).status

        def must_pass(text: str) -> None:
            if (found := status(text)) is not Status.PASSED:
                raise CourseError(f"the solution itself is {found}")

        try:
            # A check that fails everything would catch every mutant. The probed run shows it too.
            mutants = habit_mutants_of(source, must_pass) if habits else mutants_of(source)
            if not habits:
                must_pass(source)
        except CourseError as error:
            return Tally(exercise.name, 0, 0, [str(error)])
        survivors = {each.name: each for each in mutants if status(each.source) is Status.PASSED}
    problems = [
        f"survives, from line {mutant.line}: {json.dumps(name)}"
        for name, mutant in survivors.items()
        if name not in listed
    ]
    problems += [f"listed, but no survivor: {name}" for name in listed if name not in survivors]
    return Tally(exercise.name, len(mutants), len(survivors), problems)


def run_family(family: str, exercises: list[Exercise], jobs: int) -> tuple[float, int]:
    """Print a line for each exercise. Returns the share that was caught, and the problems."""
    tallies = []
    with ThreadPoolExecutor(jobs) as pool:
        for tally in pool.map(partial(check_mutants, family), exercises):
            tallies.append(tally)
            print(f"{tally.name:<28}{tally.mutants - tally.survivors:>4} of {tally.mutants} caught")
            print("".join(f"    {problem}\n" for problem in tally.problems), end="", flush=True)
    total = sum(tally.mutants for tally in tallies)
    caught = total - sum(tally.survivors for tally in tallies)
    problems = sum(len(tally.problems) for tally in tallies)
    rate = caught / max(total, 1)
    print(f"\n{family}: {caught} of {total} mutants caught ({rate:.1%}); {problems} to mend.\n")
    return rate, problems


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*")
    parser.add_argument("--module", type=int, action="append", default=[])
    parser.add_argument("--course", type=Path, action="append", default=[])
    parser.add_argument("--family", choices=TARGETS)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args(arguments)
    course = load_course(options.course)
    chosen = [course.exercise(name) for name in options.names]
    chosen += [each for number in options.module for each in course.module(number).exercises]
    failed = False
    for family in [options.family] if options.family else TARGETS:
        rate, problems = run_family(family, chosen or course.exercises, options.jobs)
        failed |= problems > 0 or (not chosen and rate < TARGETS[family])
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

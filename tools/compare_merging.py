"""Shows that merging equal crashes changes no verdict.

    python tools/compare_merging.py [NAME...]

Each exercise whose check merges is run with merging and without, on its starter, its solution, and
every alternative and mistake. Both runs must agree on the status, on the rules that were judged,
and on the rule and the length of each story.
"""

import sys
from dataclasses import replace

from handrail.authoring import read_mistakes
from handrail.course.catalogue import Exercise, load_course
from handrail.runner.command import Runner
from handrail.runner.verdict import Verdict


def essentials(verdict: Verdict) -> object:
    stories = [(story.rule.name, len(story.steps)) for story in verdict.stories]
    return verdict.status, verdict.exercised, stories


def compare(exercise: Exercise, runner: Runner) -> tuple[int, list[str]]:
    """How many programs were compared, and the differences. None are if nothing is merged."""
    files = [exercise.solution, exercise.starter, *exercise.folder.glob("alternatives/*.py")]
    programs = [(path.name, path.read_bytes()) for path in files]
    programs += [(each.name, each.source.encode()) for each in read_mistakes(exercise)]
    differences = []
    for name, source in programs:
        check = exercise.check(source)
        merged, whole = runner.run(check), runner.run(replace(check, merge=False))
        if essentials(merged) != essentials(whole):
            differences.append(f"{name}: {essentials(merged)}, unmerged {essentials(whole)}")
        elif name == exercise.solution.name:
            if not merged.passed:
                return 0, [f"the solution itself is {merged.status}"]
            if merged.schedules == whole.schedules:
                return 0, []
            print(f"{exercise.name:<28}{merged.schedules:>5} schedules for {whole.schedules}")
    return len(programs), differences


def main(names: list[str]) -> int:
    course = load_course()
    compared = different = 0
    with Runner() as runner:
        for exercise in [course.exercise(name) for name in names] or course.exercises:
            count, differences = compare(exercise, runner)
            print("".join(f"    {exercise.name}, {each}\n" for each in differences), end="")
            compared, different = compared + count, different + len(differences)
    print(f"\n{compared} programs compared; {different} verdicts differ.")
    return int(different > 0 or compared == 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Writes a class's submissions, all different, times their grading, and checks each verdict."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from measuring import HANDRAIL, expect, own_copy, timed, write

from handrail.authoring import read_mistakes
from handrail.course.catalogue import Exercise

# For each learner and exercise, whether the file is right.
Truth = dict[tuple[str, str], bool]

# A child's peak starts from its parent's, so the parent that asks for it must be a small one.
_PRINT_PEAK = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)
"""


@dataclass(frozen=True)
class Graded:
    """The cost of one grading run. `peak_mb` is the memory of its largest process."""

    seconds: float
    peak_mb: float
    files: int


def write_class(folder: Path, exercises: Sequence[Exercise], learners: int) -> Truth:
    """Write each learner's files. Three in four are right, and the rest are known mistakes."""
    truth = {}
    for place, exercise in enumerate(exercises):
        answers = [exercise.solution, *sorted(exercise.folder.glob("alternatives/*.py"))]
        right = [path.read_text(encoding="utf-8") for path in answers]
        wrong = [mistake.source for mistake in read_mistakes(exercise)]
        for learner in range(learners):
            row, seat = divmod(learner + place, 4)
            source = wrong[row % len(wrong)] if seat == 3 else right[(row + seat) % len(right)]
            submission = folder / f"learner{learner}" / exercise.path
            write(submission, source)
            write(submission, own_copy(submission, learner))
            truth[f"learner{learner}", exercise.name] = seat != 3
    return truth


def grade(folder: Path, truth: Truth, *options: str | Path) -> Graded:
    """Grade into a new folder, with the sandbox on."""
    out = folder.with_name(f"{folder.name}-grades")
    expect(not out.exists(), f"{out} holds verdicts already")
    command = [*HANDRAIL, "grade", folder, "--out", out, "--sandbox", "require", *options]
    ran = timed([sys.executable, "-S", "-c", _PRINT_PEAK, *command], folder.parent, codes=(0, 1))
    # Equal files are checked once, so this count shows that none were equal.
    checked = f"Checked {len(truth)} new or changed file"
    expect(checked in ran.output, f"`handrail grade` did not say {checked!r}:\n{ran.output}")
    statuses = {
        (learner["name"], result["name"]): result["status"]
        for learner in json.loads((out / "results.json").read_bytes())["learners"]
        for result in learner["results"]
    }
    wrong = {
        file: statuses.get(file)
        for file, right in truth.items()
        if statuses.get(file) != ("passed" if right else "failed")
    }
    expect(not wrong, f"these files got the wrong verdict: {wrong}")
    return Graded(ran.seconds, int(ran.output.split()[-1]) / 1024, len(truth))

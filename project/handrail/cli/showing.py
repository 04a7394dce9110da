"""Tasks and verdicts, as the commands print them."""

import os
from pathlib import Path

from handrail.cli.terminal import inert, paint, print_markdown
from handrail.course.catalogue import Exercise
from handrail.course.files import read_text
from handrail.course.telling import explain, next_steps
from handrail.course.workspace import Workspace
from handrail.runner.verdict import Status, Verdict


def from_here(path: Path) -> str:
    """A path as short as it can be typed from the current folder."""
    here = Path.cwd()
    return os.path.relpath(path) if path.is_relative_to(here) else str(path)


def show_task(workspace: Workspace, exercise: Exercise) -> None:
    print_markdown(read_text(exercise.task))
    print(f"\nRead first: handrail read {exercise.module.number}")
    print(f"Then edit:  {from_here(workspace.root / exercise.path)}")
    print(f"And check:  handrail check {exercise.name}")


def show_verdict(exercise: Exercise, verdict: Verdict) -> None:
    label = paint(verdict.status.upper(), verdict.status)
    print(f"{label} {exercise.name}: {inert(explain(exercise, verdict))}")
    if verdict.status in (Status.FAILED, Status.ERROR, Status.TIMEOUT):
        print(next_steps(exercise, verdict))

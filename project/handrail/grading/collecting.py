"""Takes an instructor's choices and a download into a grading folder."""

from collections.abc import Sequence
from pathlib import Path

from handrail.course.catalogue import Course, Work
from handrail.course.errors import UsageError
from handrail.grading.folder import GradingFolder
from handrail.grading.intake import Intake
from handrail.grading.learners import read_roster
from handrail.grading.receiving import receive


def chosen_work(course: Course, only: Sequence[str], modules: Sequence[int]) -> list[Work]:
    """What --only and --module name between them, in the course's order."""
    named = [course.find(name) for typed in only for name in typed.split(",") if name]
    named += [work for number in modules for work in course.module(number).work]
    return [work for work in course.work if work in named]


def configure(
    folder: GradingFolder,
    courses: Sequence[Path] = (),
    only: Sequence[str] = (),
    modules: Sequence[int] = (),
    everything: bool = False,
    roster: Path | None = None,
) -> None:
    """Call this first. What is not given stays as it was, so a regrade needs no options."""
    with folder.store.transaction():
        if courses:
            folder.store.remember("courses", [str(path.resolve()) for path in courses])
        chosen = chosen_work(folder.course, only, modules)
        if everything or only or modules:
            names = None if everything else [work.name for work in chosen]
            folder.store.remember("assignment", names)
        if not folder.assignment:
            raise UsageError("the assignment is empty. Choose one with --only, --module or --all.")
        if roster:
            folder.store.remember("roster", [vars(row) for row in read_roster(roster)])


def collect(
    folder: GradingFolder, path: Path, single: bool = False, late: bool | None = None
) -> list[str]:
    """Store all the work in `path`, assigned or not. Returns notices that concern no learner."""
    if path.resolve() == folder.path.resolve():
        raise UsageError("--out names the submissions themselves. Give the results another folder.")
    intake = Intake(folder.course, folder.path)
    found = older = 0
    for submission in intake.read(path, single):
        found += 1
        with folder.store.transaction():
            older += not receive(folder.store, submission, path, late)
    if not found and not folder.store.setting("roster", []):
        advice = f"{path} holds no submission. Give each learner a folder or a zip in it."
        raise UsageError("\n".join([*intake.notices[:10], advice]))
    if older:
        intake.notices.append(
            f"Left out {older} of {path.name}'s submissions: later ones are here."
        )
    folder.store.remember("notices", intake.notices)
    return intake.notices

"""A verdict in the words that a learner reads, wherever they read them."""

from handrail.course.catalogue import Exercise
from handrail.explore.report import counted
from handrail.explore.story import tell
from handrail.runner.verdict import Verdict


def explain(exercise: Exercise, verdict: Verdict) -> str:
    """The message, then the story and the place in the lesson, if a rule broke."""
    story = verdict.story
    if story is None:
        return f"{verdict.message}\n\n{tell(verdict.steps)}" if verdict.steps else verdict.message
    notes = [f"Shortest of {counted(verdict.schedules, 'schedule')} tried."]
    notes.append(f"Rule `{story.rule.name}`.")
    if story.rule.see:
        notes.append(f'Lesson {exercise.module.number}, "{story.rule.see}".')
    return f"{verdict.message}\n\n{tell(story.steps)}\n\n{' '.join(notes)}"


def next_steps(exercise: Exercise, verdict: Verdict) -> str:
    """The commands that help after a failure."""
    stuck = f"Stuck: handrail hint {exercise.name}"
    if verdict.story is None:
        return stuck
    return (
        f"Again: handrail check {exercise.name} --schedule {verdict.story.schedule}       {stuck}"
    )

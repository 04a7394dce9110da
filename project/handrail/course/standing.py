"""Where each exercise of a workspace stands: from memory, or by checking it now."""

from handrail.course.catalogue import Exercise, Needs
from handrail.course.progress import Progress, fingerprint
from handrail.course.workspace import Workspace
from handrail.runner.interpreter import Blocked, require_langgraph
from handrail.runner.runner import Runner
from handrail.runner.verdict import Status, Verdict


def is_untouched(exercise: Exercise, source: bytes) -> bool:
    return fingerprint(source) == fingerprint(exercise.starter.read_bytes())


def known_status(workspace: Workspace, progress: Progress, exercise: Exercise) -> Status | None:
    """What can be said without running anything. None means edited since its last check."""
    source = workspace.source(exercise)
    if source is None:
        return Status.MISSING
    if is_untouched(exercise, source):
        return Status.UNTOUCHED
    return progress.status(exercise.name, source)


def next_exercise(workspace: Workspace) -> Exercise | None:
    """The first exercise that has not passed."""
    progress = workspace.progress
    for module in workspace.course.modules:
        for exercise in module.exercises:
            if known_status(workspace, progress, exercise) is not Status.PASSED:
                return exercise
    return None


class Checker:
    """Checks a workspace's exercises, and records what it finds."""

    def __init__(self, workspace: Workspace, runner: Runner) -> None:
        self._workspace = workspace
        self._runner = runner
        self._untouched_graph: Verdict | None = None

    def check(self, exercise: Exercise, *, skip_untouched: bool = False) -> Verdict:
        source = self._workspace.source(exercise)
        if source is None:
            return missing(exercise)
        if skip_untouched and is_untouched(exercise, source):
            return self._untouched(exercise)
        verdict = self._runner.run(exercise.check(source))
        self._workspace.progress.record(exercise.name, source, verdict.status)
        return verdict

    def _untouched(self, exercise: Exercise) -> Verdict:
        untouched = Verdict(Status.UNTOUCHED, "the file is still the starter")
        if exercise.needs is Needs.CORE:
            return untouched
        if self._untouched_graph is None:
            try:
                require_langgraph()
                self._untouched_graph = untouched
            except Blocked as blocked:
                self._untouched_graph = Verdict(Status.BLOCKED, str(blocked))
        return self._untouched_graph


def missing(exercise: Exercise) -> Verdict:
    return Verdict(Status.MISSING, f"{exercise.path} is not there. `handrail start` puts it back.")

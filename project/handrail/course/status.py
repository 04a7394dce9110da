"""The status of a workspace's exercises and sheets: as recorded, or by checking them now."""

from collections.abc import Callable
from functools import cached_property

from handrail.course.catalogue import Exercise, Needs, Work, missing_message
from handrail.course.practice import Practice, grade
from handrail.course.tracks import Track
from handrail.course.workspace import Progress, Workspace, blank, fingerprint
from handrail.runner.command import Runner
from handrail.runner.interpreter import Blocked, NoLangChain, require_langchain, require_langgraph
from handrail.runner.verdict import Status, Verdict

# A pending sheet leaves its learner nothing more to do.
FINISHED = (Status.PASSED, Status.PENDING)
NOT_BEGUN = (Status.UNTOUCHED, Status.MISSING)

Statuses = dict[Work, Status | None]


def status_without_running(work: Work, source: bytes | None) -> Status | None:
    """MISSING if there is no file, UNTOUCHED if it is still as handed out, and otherwise None."""
    if source is None:
        return Status.MISSING
    if isinstance(work, Practice):
        untouched = grade(work, source).status is Status.UNTOUCHED
    else:
        untouched = fingerprint(source) in (fingerprint(blank(work)), *work.earlier_starters)
    return Status.UNTOUCHED if untouched else None


def verdict_without_running(exercise: Exercise, source: bytes | None) -> Verdict | None:
    """The verdict on a file that is missing or untouched. None if it has to be checked."""
    status = status_without_running(exercise, source)
    if status is Status.MISSING:
        return missing_verdict(exercise)
    return None if status is None else Verdict(status, "the file is still the starter")


def missing_verdict(exercise: Exercise) -> Verdict:
    return Verdict(Status.MISSING, missing_message(exercise))


def known_status(workspace: Workspace, progress: Progress, work: Work) -> Status | None:
    """The status that is known without running any code. None if edited since its last check."""
    source = workspace.source(work)
    if isinstance(work, Practice):
        return grade(work, source).status
    return status_without_running(work, source) or progress.status(work.name, source or b"")


def all_statuses(workspace: Workspace) -> Statuses:
    """The known status of everything, in the course's order."""
    progress = workspace.progress
    return {work: known_status(workspace, progress, work) for work in workspace.course.work}


def blocked_by_langchain(statuses: Statuses) -> tuple[Statuses, str]:
    """The exercises to do for which only `langchain` is lacking, and how to install it."""
    waiting = [
        work
        for work, status in statuses.items()
        if isinstance(work, Exercise)
        and work.needs_langchain
        and status not in (Status.PASSED, Status.MISSING)
    ]
    try:
        if waiting:
            require_langchain()
    except NoLangChain as lack:
        return dict.fromkeys(waiting, Status.BLOCKED), str(lack)
    except Blocked:
        # Someone who has no LangGraph yet hears of it when they reach its first exercise.
        pass
    return {}, ""


def on_track(track: Track, statuses: Statuses) -> Statuses:
    return {work: status for work, status in statuses.items() if track.has_work(work)}


def current_work(workspace: Workspace) -> Work | None:
    """What the learner last edited or, if that is finished, what follows it on their track.

    Not simply the first that is unfinished: people skip ahead, and expect to be met there.
    """
    statuses = all_statuses(workspace)
    begun = [work for work, status in statuses.items() if status not in NOT_BEGUN]
    last = max(begun, key=lambda work: (workspace.root / work.path).stat().st_mtime, default=None)
    if last is not None and statuses[last] not in FINISHED:
        return last
    return unfinished_after(statuses, last, workspace.progress.track)


def unfinished_after(statuses: Statuses, work: Work | None, track: Track) -> Work | None:
    """The next thing to do on a track, going round to the start for whatever was skipped."""
    order = list(statuses)
    start = order.index(work) + 1 if work else 0
    ahead = filter(track.has_work, order[start:] + order[:start])
    return next((each for each in ahead if statuses[each] not in FINISHED), None)


def named_or_current(workspace: Workspace, typed: str | None) -> Work:
    """What a command is about. With the whole track finished, that is its last exercise."""
    if typed is not None:
        return workspace.course.find(typed)
    if work := current_work(workspace):
        return work
    return next(filter(workspace.progress.track.has_work, reversed(workspace.course.exercises)))


class Checker:
    """Checks a workspace's exercises, and records what it finds."""

    def __init__(self, workspace: Workspace, runner: Runner) -> None:
        self._workspace = workspace
        self._runner = runner

    def check(self, exercise: Exercise, *, skip_untouched: bool = False) -> Verdict:
        source = self._workspace.source(exercise)
        if source is None:
            return missing_verdict(exercise)
        if skip_untouched and (untouched := verdict_without_running(exercise, source)):
            # An untouched exercise that could not have been run is reported as blocked.
            blocked = self._without_langgraph if exercise.needs is Needs.GRAPH else None
            if exercise.needs_langchain:
                blocked = blocked or self._without_langchain
            return blocked or untouched
        verdict = self._runner.run(exercise.check(source))
        self._workspace.progress.record(exercise.name, source, verdict.status)
        return verdict

    @cached_property
    def _without_langgraph(self) -> Verdict | None:
        return _blocked_by(require_langgraph)

    @cached_property
    def _without_langchain(self) -> Verdict | None:
        return _blocked_by(require_langchain)


def _blocked_by(require: Callable[[], object]) -> Verdict | None:
    try:
        require()
    except Blocked as blocked:
        return Verdict(Status.BLOCKED, str(blocked))
    return None

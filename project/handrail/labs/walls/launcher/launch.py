"""Starts, resumes and stops runs, one at a time or from the queue.

A launch takes the lock, passes the preflight, supervises the graph, and audits the repositories
however the graph ended. A run takes another launch after each pause or crash.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path

from handrail.files import read_text_or_raise
from handrail.labs.walls.folder import Lab, LabError, LabRun, write_record
from handrail.labs.walls.launcher import git_walls
from handrail.labs.walls.launcher.limits import MeterReading, locked, write_meter
from handrail.labs.walls.launcher.status import (
    LabRunStatus,
    RunRecord,
    latest_run,
    load_run_record,
    next_run,
    save_run_record,
    status_of,
)
from handrail.labs.walls.launcher.supervise import StartGraph, Supervisor
from handrail.labs.walls.messages import KillPoint, LabRunState, LaunchOutcome, Orders
from handrail.labs.walls.settings import load_settings


@dataclass(frozen=True)
class Launcher:
    """The actions on a lab's runs. Valid only inside `open_launcher`, which holds the lock."""

    lab: Lab
    lock: int
    start_graph: StartGraph
    on_progress: Callable[[str], None]

    def unfinished(self) -> LabRun | None:
        run = latest_run(self.lab)
        return run if run and not load_run_record(run).outcome.state.is_final else None

    def start(
        self, request: str, queued_as: str = "", kill_at: KillPoint | None = None
    ) -> LabRunStatus:
        """Start a new run. `queued_as` names the request's file, if it came from the queue."""
        _require_text(request)
        if unfinished := self.unfinished():
            raise LabError(f"run {unfinished.id} has not ended. See: {self.lab.command('status')}")
        settings, run = load_settings(self.lab.settings), next_run(self.lab)
        record = RunRecord(request, queued_as, settings, git_walls.preflight_new_run(run))
        write_meter(run, MeterReading())
        return self._launch(run, record, None, kill_at)

    def resume(self, approve: bool | None = None, kill_at: KillPoint | None = None) -> LabRunStatus:
        """Continue from the checkpoint. `approve` answers the question at which the run paused."""
        run = self._require_unfinished()
        record = load_run_record(run)
        if approve is not None and record.outcome.state is not LabRunState.PAUSED:
            resume = self.lab.command("resume")
            raise LabError(f"run {run.id} is not waiting for a person. Run: {resume}")
        git_walls.preflight_resume(run)
        answer: dict[str, object] = {"question": record.outcome.question, "approve": approve}
        return self._launch(run, record, None if approve is None else answer, kill_at)

    def stop(self) -> LabRunStatus:
        """End a paused or dead run for good, and audit it."""
        run = self._require_unfinished()
        record = load_run_record(run)
        self._take_from_queue(run, record)
        outcome = LaunchOutcome(LabRunState.STOPPED, "a person stopped it")
        self._audit_and_record(run, record, outcome)
        return status_of(run, is_launching=False)

    def audit_again(self) -> LabRunStatus:
        """Audit the latest run again, keeping the breaches that earlier audits recorded."""
        run = latest_run(self.lab)
        if run is None:
            raise self._no_run_error("this lab has had no run")
        record = load_run_record(run)
        state = record.outcome.state
        found = git_walls.audit(run, record.before, state, hooks_installed=not state.is_final)
        breaches = _with_earlier_breaches(record, found)
        return replace(status_of(run, is_launching=False), breaches=breaches)

    def _launch(
        self,
        run: LabRun,
        record: RunRecord,
        answer: dict[str, object] | None,
        kill_at: KillPoint | None,
    ) -> LabRunStatus:
        running = LaunchOutcome(LabRunState.RUNNING, "")
        save_run_record(run, replace(record, outcome=running, breaches=record.breaches or None))
        self._take_from_queue(run, record)
        settings = record.settings
        orders = Orders(
            record.request, record.before.pulls, settings.pause, settings.flaws, answer, kill_at
        )
        write_record(run.folder / "orders.json", asdict(orders))
        outcome = LaunchOutcome(LabRunState.DEAD, "the launcher was interrupted")
        try:
            self.on_progress(f"run {run.id} on the branch {run.branch}")
            supervisor = Supervisor(run, settings, self.lock, self.on_progress)
            outcome = supervisor.supervise(self.start_graph)
        finally:
            self._audit_and_record(run, record, outcome)
        return status_of(run, is_launching=False)

    def _audit_and_record(self, run: LabRun, record: RunRecord, outcome: LaunchOutcome) -> None:
        found = git_walls.audit(run, record.before, outcome.state)
        breaches = _with_earlier_breaches(record, found)
        save_run_record(run, replace(record, outcome=outcome, breaches=breaches))
        if not outcome.state.is_final:
            return
        git_walls.remove_hooks(self.lab)
        git_walls.clear_git_locks(self.lab)
        # The next request needs a clean tree. After a breach, it is left for a person to see.
        if not breaches and self.lab.repo.is_dirty():
            self.lab.repo.git("stash", "--include-untracked", "--message", f"left by run {run.id}")
            self.on_progress("uncommitted work was put aside; in repo/, see: git stash show -u -p")

    def _take_from_queue(self, run: LabRun, record: RunRecord) -> None:
        """Move the request out of the queue. Save the record first, or a kill could lose it."""
        queued, taken = self.lab.queue / record.queued_as, run.folder / "request.txt"
        if record.queued_as and queued.exists() and not taken.exists():
            queued.rename(taken)

    def _require_unfinished(self) -> LabRun:
        run = self.unfinished()
        if run is None:
            raise self._no_run_error("no run is paused or dead")
        return run

    def _no_run_error(self, why: str) -> LabError:
        return LabError(f"{why}. Start one with: {self.lab.command('run', 'REQUEST')}")


@contextmanager
def open_launcher(
    lab: Lab, start_graph: StartGraph, tell: Callable[[str], None] = lambda line: None
) -> Iterator[Launcher]:
    """Take the lab's lock and yield a Launcher. `tell` is called with each line of progress."""
    with locked(lab) as lock:
        yield Launcher(lab, lock, start_graph, tell)


def read_request(path: Path) -> str:
    """Read a request from a UTF-8 file, without the white space at its ends."""
    return read_text_or_raise(path, LabError).strip()


def queued_requests(lab: Lab) -> list[Path]:
    """List the queue by name. Hidden files are skipped, as they may still be being written."""
    return sorted(path for path in lab.queue.glob("[!.]*") if path.is_file())


def drain(launcher: Launcher, despite_audit: bool = False) -> Iterator[LabRunStatus | LabError]:
    """Resume a dead run, then run queued requests until none is left or a person is needed.

    Yields each run's status. A request that cannot be read is moved aside, and its error is
    yielded. `despite_audit` goes on although the latest run failed its audit.
    """
    run = latest_run(launcher.lab)
    status = status_of(run, is_launching=False) if run else None
    if status and status.state is LabRunState.DEAD:
        yield (status := launcher.resume())
    elif status and status.state.is_final and despite_audit:
        status = None
    elif status and _needs_a_person(status) and queued_requests(launcher.lab):
        yield status
    while not (status and _needs_a_person(status)) and (paths := queued_requests(launcher.lab)):
        try:
            request = read_request(paths[0])
            _require_text(request)
        except LabError as error:
            yield LabError(f"moved {paths[0].name} to {_set_aside(paths[0])}: {error}")
        else:
            yield (status := launcher.start(request, queued_as=paths[0].name))


def _needs_a_person(status: LabRunStatus) -> bool:
    return not (status.state.is_final and status.audit_passed)


def _set_aside(path: Path) -> Path:
    folder = path.parent / "refused"
    folder.mkdir(exist_ok=True)
    places = (folder / f"{number}-{path.name}" for number in count(1))
    return path.rename(next(place for place in places if not place.exists()))


def _require_text(request: str) -> None:
    if not request.strip():
        raise LabError("the request is empty. Say what the workers are to build.")
    if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in request):
        raise LabError("the request is not UTF-8 text. Give it as UTF-8.")


def _with_earlier_breaches(record: RunRecord, found: list[str]) -> list[str]:
    return list(dict.fromkeys([*(record.breaches or []), *found]))

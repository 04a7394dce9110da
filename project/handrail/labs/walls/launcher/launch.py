"""A launch: take the lock, pass the preflight, supervise the graph, and audit, come what may."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace

from handrail.labs.walls.files import LabError, write_record
from handrail.labs.walls.launcher import hooks, preflight
from handrail.labs.walls.launcher.audit import audit
from handrail.labs.walls.launcher.lock import locked
from handrail.labs.walls.launcher.meter import Reading, write_meter
from handrail.labs.walls.launcher.record import Record, latest_run, load, next_run, save
from handrail.labs.walls.launcher.status import Status, status_of
from handrail.labs.walls.launcher.supervise import StartGraph, Supervisor
from handrail.labs.walls.layout import Lab, Run
from handrail.labs.walls.messages import Ending, KillPoint, Orders, State
from handrail.labs.walls.settings import load_settings

Tell = Callable[[str], None]


@dataclass(frozen=True)
class Launcher:
    """Made by `launcher()`, and good for as long as that holds the lock."""

    lab: Lab
    lock: int
    start_graph: StartGraph
    tell: Tell

    def unfinished(self) -> Run | None:
        run = latest_run(self.lab)
        return run if run and not load(run).ending.state.is_final else None

    def start(self, request: str, queued_as: str = "", kill_at: KillPoint | None = None) -> Status:
        require_text(request)
        if waiting := self.unfinished():
            raise LabError(f"run {waiting.id} has not ended. See: {self.lab.command('status')}")
        settings, run = load_settings(self.lab.settings), next_run(self.lab)
        record = Record(request, queued_as, settings, preflight.prepare(run))
        write_meter(run, Reading())
        return self._launch(run, record, None, kill_at)

    def resume(self, approve: bool | None = None, kill_at: KillPoint | None = None) -> Status:
        """Go on from the checkpoint. `approve` answers the question at which the run paused."""
        run = self._require_unfinished()
        record = load(run)
        if approve is not None and record.ending.state is not State.PAUSED:
            resume = self.lab.command("resume")
            raise LabError(f"run {run.id} is not waiting for a person. Run: {resume}")
        preflight.check_again(run)
        answer: dict[str, object] = {"question": record.ending.question, "approve": approve}
        return self._launch(run, record, None if approve is None else answer, kill_at)

    def stop(self) -> Status:
        run = self._require_unfinished()
        self._take_from_queue(run, load(run))
        self._close(run, load(run), Ending(State.STOPPED, "a person stopped it"))
        return status_of(run, held=False)

    def audit_again(self) -> Status:
        """Look at the latest run as things stand now. What an earlier audit found still stands."""
        run = latest_run(self.lab)
        if run is None:
            raise self._no_run("this lab has had no run")
        record = load(run)
        state = record.ending.state
        found = audit(run, record.before, state, hooks_bound=not state.is_final)
        return replace(status_of(run, held=False), breaches=_joined(record, found))

    def _launch(
        self, run: Run, record: Record, answer: dict[str, object] | None, kill_at: KillPoint | None
    ) -> Status:
        save(
            run, replace(record, ending=Ending(State.RUNNING, ""), breaches=record.breaches or None)
        )
        self._take_from_queue(run, record)
        settings = record.settings
        orders = Orders(
            record.request, record.before.pulls, settings.pause, settings.flaws, answer, kill_at
        )
        write_record(run.folder / "orders.json", asdict(orders))
        ending = Ending(State.DEAD, "the launcher was interrupted")
        try:
            self.tell(f"run {run.id} on the branch {run.branch}")
            ending = Supervisor(run, settings, self.lock, self.tell).supervise(self.start_graph)
        finally:
            self._close(run, record, ending)
        return status_of(run, held=False)

    def _close(self, run: Run, record: Record, ending: Ending) -> None:
        breaches = _joined(record, audit(run, record.before, ending.state))
        save(run, replace(record, ending=ending, breaches=breaches))
        if not ending.state.is_final:
            return
        hooks.unbind(self.lab)
        preflight.clear_git_locks(self.lab)
        # The next request needs a clean tree. After a breach, all stays as it is for a person.
        if not breaches and self.lab.repo.is_dirty():
            self.lab.repo.git("stash", "--include-untracked", "--message", f"left by run {run.id}")
            self.tell("uncommitted work was put aside; in repo/, see: git stash show -u -p")

    def _take_from_queue(self, run: Run, record: Record) -> None:
        """Only once the record is saved. A kill between the two then loses and repeats nothing."""
        queued, taken = self.lab.queue / record.queued_as, run.folder / "request.txt"
        if record.queued_as and queued.exists() and not taken.exists():
            queued.rename(taken)

    def _require_unfinished(self) -> Run:
        run = self.unfinished()
        if run is None:
            raise self._no_run("no run is paused or dead")
        return run

    def _no_run(self, why: str) -> LabError:
        return LabError(f"{why}. Start one with: {self.lab.command('run', 'REQUEST')}")


@contextmanager
def launcher(lab: Lab, start_graph: StartGraph, tell: Tell) -> Iterator[Launcher]:
    with locked(lab) as lock:
        yield Launcher(lab, lock, start_graph, tell)


def require_text(request: str) -> None:
    if not request.strip():
        raise LabError("the request is empty. Say what the workers are to build.")
    if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in request):
        raise LabError("the request is not UTF-8 text. Give it as UTF-8.")


def _joined(record: Record, found: list[str]) -> list[str]:
    return list(dict.fromkeys([*(record.breaches or []), *found]))

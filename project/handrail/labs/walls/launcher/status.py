"""Where a run stands, told from the lock and the heartbeat. The graph is not asked."""

import time
from dataclasses import asdict, dataclass

from handrail.labs.walls.git import MAIN
from handrail.labs.walls.launcher import hooks
from handrail.labs.walls.launcher.lock import is_held
from handrail.labs.walls.launcher.meter import read_meter
from handrail.labs.walls.launcher.record import latest_run, load
from handrail.labs.walls.layout import Lab, Run
from handrail.labs.walls.messages import State
from handrail.labs.walls.pulls import pull_requests


@dataclass(frozen=True)
class Status:
    """`base` is the remote's main at the start. `breaches` is None until an audit has run."""

    run: str
    state: State
    reason: str
    loops: int
    worker_calls: int
    seconds: float
    pull_requests: int
    blocked: list[str]
    breaches: list[str] | None
    branch: str
    remote: str
    base: str
    pid: int | None

    @property
    def complete(self) -> bool:
        return self.state is State.COMPLETE

    @property
    def audit_passed(self) -> bool:
        return self.breaches == []

    def as_json(self) -> dict[str, object]:
        return {"complete": self.complete, "audit_passed": self.audit_passed, **asdict(self)}


def current_status(lab: Lab) -> Status | None:
    # A launch may begin or end while its record is read, so the lock is tried on both sides.
    held = is_held(lab)
    run = latest_run(lab)
    if run is None:
        return None
    status = status_of(run, held)
    return status_of(run, held=True) if not held and is_held(lab) else status


def status_of(run: Run, held: bool) -> Status:
    record, meter = load(run), read_meter(run)
    state, reason = record.ending.state, record.ending.reason
    if state is State.RUNNING:
        quiet = time.time() - meter.alive_at
        if not held:
            state, reason = State.DEAD, f"the launcher died; its last heartbeat: {meter.doing}"
        elif meter.pid and quiet > record.settings.caps.stall_seconds:
            state, reason = State.STALLED, f"{meter.doing}, with no sign of life for {quiet:.0f} s"
        else:
            reason = meter.doing
    return Status(
        run=run.id,
        state=state,
        reason=reason,
        loops=meter.loops,
        worker_calls=meter.calls,
        seconds=round(meter.seconds, 1),
        pull_requests=len(pull_requests(run.lab, leaving_out=record.before.pulls)),
        blocked=hooks.blocked(run),
        breaches=record.breaches,
        branch=run.branch,
        remote=str(run.lab.remote.folder),
        base=record.before.remote[MAIN],
        pid=meter.pid if state in (State.RUNNING, State.STALLED) else None,
    )

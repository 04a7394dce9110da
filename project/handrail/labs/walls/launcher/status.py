"""The launcher's record of each run, and the status that it reports from that record.

A status comes from the record, the lock and the heartbeat. The graph is never asked.
"""

import time
from dataclasses import asdict, dataclass, field

from handrail.labs.walls.folder import (
    MAIN,
    Lab,
    LabRun,
    damaged_error,
    pull_requests,
    read_record,
    write_record,
)
from handrail.labs.walls.launcher.git_walls import GitSnapshot, blocked_attempts
from handrail.labs.walls.launcher.limits import is_locked, read_meter
from handrail.labs.walls.messages import LabRunState, LaunchOutcome
from handrail.labs.walls.settings import LabSettings, parse_settings


@dataclass(frozen=True)
class RunRecord:
    """The content of run.json.

    `settings` is a copy, so an edit to walls.toml cannot raise a started run's caps. `queued_as`
    names the request's file in the queue. `breaches` is None until an audit has run.
    """

    request: str
    queued_as: str
    settings: LabSettings
    before: GitSnapshot
    outcome: LaunchOutcome = field(default=LaunchOutcome(LabRunState.RUNNING, ""))
    breaches: list[str] | None = None


def save_run_record(run: LabRun, record: RunRecord) -> None:
    fields = asdict(record)
    fields["ending"] = fields.pop("outcome")  # its name in the file format
    write_record(run.folder / "run.json", fields)


def load_run_record(run: LabRun) -> RunRecord:
    path = run.folder / "run.json"
    saved = read_record(path)
    try:
        saved["settings"] = parse_settings(saved["settings"])
        saved["before"] = GitSnapshot(**saved["before"])
        outcome = saved.pop("ending")
        saved["outcome"] = LaunchOutcome(**outcome | {"state": LabRunState(outcome["state"])})
        return RunRecord(**saved)
    except (KeyError, TypeError, ValueError) as error:
        raise damaged_error(path) from error


def latest_run(lab: Lab) -> LabRun | None:
    """Return the newest run that has a record. A launch that died early leaves none."""
    runs = (LabRun(lab, f"{number:04}") for number in sorted(_run_numbers(lab), reverse=True))
    return next((run for run in runs if (run.folder / "run.json").exists()), None)


def next_run(lab: Lab) -> LabRun:
    return LabRun(lab, f"{max(_run_numbers(lab), default=0) + 1:04}")


def _run_numbers(lab: Lab) -> list[int]:
    # Unlike iterdir, glob does not mind a copy of the lab that has lost its empty folders.
    return [int(path.name) for path in lab.runs.glob("*") if path.name.isdecimal()]


@dataclass(frozen=True)
class LabRunStatus:
    """What `handrail walls status` reports about a run.

    `base` is the remote's main at the start. `blocked` lists what the hooks refused. `breaches`
    lists what the audit found, and is None until an audit has run.
    """

    run: str
    state: LabRunState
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
        return self.state is LabRunState.COMPLETE

    @property
    def audit_passed(self) -> bool:
        return self.breaches == []

    def as_json(self) -> dict[str, object]:
        return {"complete": self.complete, "audit_passed": self.audit_passed, **asdict(self)}


def current_status(lab: Lab) -> LabRunStatus | None:
    """Return the latest run's status, or None if there is no run. For a caller without the lock."""
    # A launch may begin or end while its record is read, so the lock is tried on both sides.
    is_launching = is_locked(lab)
    run = latest_run(lab)
    if run is None:
        return None
    status = status_of(run, is_launching)
    return status_of(run, is_launching=True) if not is_launching and is_locked(lab) else status


def status_of(run: LabRun, is_launching: bool) -> LabRunStatus:
    """Return a run's status. A run recorded as running is dead unless `is_launching` is true."""
    record, meter = load_run_record(run), read_meter(run)
    state, reason = record.outcome.state, record.outcome.reason
    if state is LabRunState.RUNNING:
        quiet = time.time() - meter.alive_at
        if not is_launching:
            state = LabRunState.DEAD
            reason = f"the launcher died; its last heartbeat: {meter.doing}"
        elif meter.pid and quiet > record.settings.caps.stall_seconds:
            state = LabRunState.STALLED
            reason = f"{meter.doing}, with no sign of life for {quiet:.0f} s"
        else:
            reason = meter.doing
    return LabRunStatus(
        run=run.id,
        state=state,
        reason=reason,
        loops=meter.loops,
        worker_calls=meter.calls,
        seconds=round(meter.seconds, 1),
        pull_requests=len(pull_requests(run.lab, leaving_out=record.before.pulls)),
        blocked=blocked_attempts(run),
        breaches=record.breaches,
        branch=run.branch,
        remote=str(run.lab.remote.folder),
        base=record.before.remote[MAIN],
        pid=meter.pid if state in (LabRunState.RUNNING, LabRunState.STALLED) else None,
    )

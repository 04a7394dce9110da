"""What `handrail desk` says about a run: to people, and to programs."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from handrail.cli.lab_commands import row
from handrail.cli.terminal import inert
from handrail.engine import Event, Job, Phase, Reason
from handrail.labs.desk.desk import Outcome, Why
from handrail.labs.desk.folder import REVIEWERS
from handrail.labs.shell import handrail_command

DEFAULT_FOLDER = Path("desk")


def command(folder: Path, step: str, run_id: str | None = None, *more: str) -> str:
    """A command that can be pasted into a shell."""
    where: list[str | Path] = [] if folder == DEFAULT_FOLDER else ["--dir", folder]
    return handrail_command("desk", step, *filter(None, [run_id]), *more, *where)


def as_json(outcome: Outcome, overdue: bool) -> dict[str, Any]:
    return asdict(outcome.job) | {"overdue": overdue, "refused": outcome.refused}


def card(job: Job, overdue: bool, folder: Path) -> str:
    rows = [("run", job.run_id), ("phase", standing(job, overdue)), ("question", job.question)]
    if job.draft is not None:
        rows += [("revision", str(job.revision)), ("draft", job.draft)]
    if job.phase is Phase.REVIEW:
        rows.append(("deadline", when(job.deadline)))
    if job.receipt is not None:
        issued = f"issued {when(job.receipt.tick)} for digest {job.receipt.digest[:12]}"
        rows.append(("receipt", f"{issued}; a simulation, and nothing was sent"))
    if job.phase is Phase.REVIEW and not overdue:
        for step in ("approve", "reject"):
            rows.append((step, command(folder, step, job.run_id, "--revision", str(job.revision))))
    elif job.phase in (Phase.ACTIVE, Phase.RESERVED, Phase.REVIEW, Phase.APPROVED):
        rows.append(("next", command(folder, "resume", job.run_id)))
    return "\n".join(row(*each) for each in rows)


def line(job: Job, overdue: bool) -> str:
    question = " ".join(job.question.split())
    question = question if len(question) <= 50 else f"{question[:47]}..."
    phase = "overdue" if overdue else job.phase
    return inert(f"{job.run_id:<10}  {phase:<9}  revision {job.revision}  {question}")


def event_line(event: Event) -> str:
    detail = f"refuses: {event.detail}" if event.kind.endswith("_refused") else event.detail
    return inert(f"{when(event.tick)}  {event.phase:<9}  {detail}")


def standing(job: Job, overdue: bool) -> str:
    if overdue:
        return f"{job.phase}, but the deadline has passed"
    if job.stop_reason is not None:
        late = job.stop_reason.startswith("deadline")
        cause = f"the deadline passed at {when(job.deadline)}" if late else job.stop_reason
        return f"STOPPED: {cause}"
    if job.decision is not None:
        return f"{job.phase}: {_decided(job)}"
    if job.phase is Phase.REVIEW:
        return "REVIEW: waiting for a decision"
    return f"{job.phase}: its process ended before there was a draft"


def refusal(outcome: Outcome, folder: Path) -> str:
    job = outcome.job
    history = f"See what happened: {command(folder, 'history', job.run_id)}"
    again = f"Start again: {command(folder, 'ask', None, 'QUESTION')}"
    match outcome.refused:
        case Why.NO_DRAFT:
            why = f"there is no draft yet. Make one: {command(folder, 'resume', job.run_id)}"
        case Why.ALREADY_DECIDED:
            why = f"the run is already decided and {job.phase}: {_decided(job)}. {history}"
        case Why.DEADLINE:
            why = f"the deadline passed at {when(job.deadline)}, so the run is STOPPED. {again}"
        case Why.FINISHED:
            why = f"the run has already STOPPED ({job.stop_reason}). {again}"
        case Reason.STALE_REVISION:
            why = f"the draft is at revision {job.revision}, which is not the one that you named. "
            why += f"Read it: {command(folder, 'show', job.run_id)}"
        case Reason.UNKNOWN_REVIEWER:
            why = f"that name may not review. Give --reviewer {' or '.join(REVIEWERS)}."
        case Reason.BAD_TICK:
            why = f"the clock is behind the draft, made {when(job.drafted_at)}. Set it, and retry."
        case _:
            why = history
    return f"{job.run_id}: refused ({outcome.refused}): {why}"


def when(tick: int) -> str:
    return datetime.fromtimestamp(tick).astimezone().strftime("%Y-%m-%d %H:%M:%S %z")


def _decided(job: Job) -> str:
    assert job.decision is not None
    verb = "approved" if job.decision.approve else "rejected"
    return f"{job.decision.reviewer} {verb} revision {job.decision.revision}"

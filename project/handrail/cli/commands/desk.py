"""Run a review desk on disk: ask today, approve tomorrow, kill it whenever you like."""

import atexit
import gc
import sqlite3
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from handrail.cli.terminal import Exit, complain, inert, print_json, row, typed_path, whole_number
from handrail.course.errors import UsageError
from handrail.engine import FINAL, REVIEWER, Budget, Event, Job, Phase, Reason, Refused
from handrail.engine.authority import require_text
from handrail.labs.desk import (
    CHECKPOINTS,
    REVIEWERS,
    Desk,
    DeskError,
    DeskReason,
    NoDesk,
    StepResult,
    missed_deadline,
    open_desk,
)
from handrail.runner.interpreter import run_with_langgraph
from handrail.shell import handrail_command

DEFAULT_FOLDER = Path("desk")
DAY = 24 * 60 * 60
STEPS = {
    "ask": "start a run, and take it as far as its draft",
    "list": "list the runs that are not finished",
    "show": "show a run, with its draft and revision",
    "revise": "replace the draft with a new revision",
    "approve": "approve the revision that you read, and issue the receipt",
    "reject": "reject the revision that you read",
    "resume": "carry on a run whose process died, or close one that is overdue",
    "history": "show all that happened to a run",
}
READ_ONLY = ("list", "show", "history")


def arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(dir=DEFAULT_FOLDER, json=False, deadline=7 * DAY)
    parser.add_argument("--handed-over", action="store_true", help=SUPPRESS)
    subparsers = parser.add_subparsers(dest="step", metavar="STEP")
    step = {name: subparsers.add_parser(name, help=text) for name, text in STEPS.items()}
    for each in (parser, *step.values()):
        each.add_argument(
            "--dir", type=typed_path, default=SUPPRESS, help="the desk's folder (default: desk)"
        )
        each.add_argument("--json", default=SUPPRESS, action="store_true", help="for programs")
    for name in STEPS.keys() - {"ask", "list"}:
        step[name].add_argument("run", metavar="RUN")
    step["ask"].add_argument("text", metavar="QUESTION")
    step["ask"].add_argument("--id", type=_run_id, help="name the run, so a retry makes no second")
    seconds = whole_number(1, 3650 * DAY, "whole seconds")
    step["ask"].add_argument(
        "--deadline", type=seconds, default=SUPPRESS, metavar="SECONDS", help="default: 7 days"
    )
    step["list"].add_argument("--all", action="store_true", help="finished runs too")
    step["revise"].add_argument("text", metavar="TEXT")
    for each in (step["approve"], step["reject"]):
        each.add_argument("--revision", type=int, required=True, metavar="N", help="as shown")
        each.add_argument("--reviewer", default=REVIEWER, help=" (default) or ".join(REVIEWERS))


def run(options: Namespace) -> int:
    if options.step is None:
        raise UsageError(
            f"name a step: {', '.join(STEPS)}.\n"
            'Start with: handrail desk ask "When is the museum open?"'
        )
    if options.handed_over:
        # The desk closes its own files. Taking LangGraph apart would only delay the exit.
        atexit.register(gc.freeze)
    if options.step in READ_ONLY or options.handed_over:
        return _run_here(options)
    # The same command again, in the Python that has LangGraph.
    return run_with_langgraph("handrail.cli.main", ["desk", "--handed-over", *options.as_typed])


def _run_id(text: str) -> str:
    if not (text[:1].isalnum() and text.isprintable() and len(text) <= 80):
        raise ArgumentTypeError("give up to 80 printable characters, a letter or digit first")
    return text


def _run_here(options: Namespace) -> Exit:
    """Take the step in this process, and report any error that a person can mend."""
    folder = options.dir
    try:
        return _take_step(options)
    except NoDesk as error:
        if options.step == "list":
            return _print_runs(None, options)
        message = f"unknown run {options.run!r}: {error}. Name the desk's folder with --dir."
        return _print_error(options, Reason.UNKNOWN_RUN, message)
    except BrokenPipeError:
        raise
    except DeskError as error:
        message = str(error)
    except sqlite3.Error as error:
        message = f"cannot write {folder / CHECKPOINTS}: {error}. Check the disk, then resume."
    except OSError as error:
        message = f"cannot use {error.filename or folder}: {error.strerror}. Check --dir."
    except Refused as refusal:
        advice = f"See the runs: {_command(folder, 'list', '--all')}"
        if refusal.reason is Reason.BAD_TEXT:
            advice = "Type it again, in quotes."
        return _print_error(options, refusal.reason, f"{refusal.detail}. {advice}")
    return _print_error(options, "unusable_desk", message)


def _take_step(options: Namespace) -> Exit:
    asking = options.step == "ask"
    if asking:
        require_text("a question", options.text)
    with open_desk(options.dir, asking, budget=Budget(review_ticks=options.deadline)) as desk:
        match options.step:
            case "list":
                return _print_runs(desk, options)
            case "history":
                return _print_history(desk, options)
            case "ask":
                result = desk.ask(options.text, options.id)
            case "revise":
                result = desk.revise(options.run, options.text)
            case "approve" | "reject":
                approve = options.step == "approve"
                result = desk.decide(options.run, options.revision, options.reviewer, approve)
            case "resume":
                result = desk.resume(options.run)
            case _:
                result = StepResult(desk.engine.load(options.run))
    return _print_result(desk, result, options)


def _print_result(desk: Desk, result: StepResult, options: Namespace) -> Exit:
    if kept := desk.checkpoints.kept_as:
        complain(f"the checkpoints were unusable, and are now {kept}. No run needs that file.")
    if result.refused:
        complain(_refusal_text(result, options.dir))
    overdue = desk.overdue(result.job)
    if options.json:
        print_json(_job_json(result.job, overdue, result.refused))
    elif not result.refused:
        print(_job_text(result.job, overdue, options.dir))
        if options.step == "resume" and result.job.phase in FINAL:
            print("The run is finished, and nothing is left to resume.")
    return Exit.FAILED if result.refused else Exit.OK


def _print_runs(desk: Desk | None, options: Namespace) -> Exit:
    runs = []
    if desk is not None:
        jobs = map(desk.engine.load, desk.engine.store.run_ids())
        runs = [(job, desk.overdue(job)) for job in jobs if options.all or job.phase not in FINAL]
    if options.json:
        print_json([_job_json(job, overdue) for job, overdue in runs])
    elif runs:
        print("\n".join(_job_line(job, overdue) for job, overdue in runs))
    else:
        # A mistyped folder must not read as a desk at which all the work is done.
        why = "Nothing waits" if desk else f"There is no desk in {options.dir}"
        print(inert(f"{why}. Start a run: {_command(options.dir, 'ask', 'QUESTION')}"))
    return Exit.OK


def _print_history(desk: Desk, options: Namespace) -> Exit:
    events = desk.engine.history(options.run)
    if options.json:
        print_json([asdict(event) for event in events])
    else:
        print("\n".join(map(_event_line, events)))
    return Exit.OK


def _print_error(options: Namespace, error: str, message: str) -> Exit:
    complain(message)
    if options.json:
        print_json({"error": error, "message": message})
    return Exit.WRONG_USE


def _job_json(job: Job, overdue: bool, refused: str | None = None) -> dict[str, Any]:
    return asdict(job) | {"overdue": overdue, "refused": refused}


def _job_text(job: Job, overdue: bool, folder: Path) -> str:
    """Describe a run in full, with the commands that can come next."""
    rows = [("run", job.run_id), ("phase", _phase_text(job, overdue)), ("question", job.question)]
    if job.draft is not None:
        rows += [("revision", str(job.revision)), ("draft", job.draft)]
    if job.phase is Phase.REVIEW:
        rows.append(("deadline", _local_time(job.deadline)))
    if job.receipt is not None:
        issued = f"issued {_local_time(job.receipt.tick)} for digest {job.receipt.digest[:12]}"
        rows.append(("receipt", f"{issued}; a simulation, and nothing was sent"))
    if job.phase is Phase.REVIEW and not overdue:
        for step in ("approve", "reject"):
            rows.append((step, _command(folder, step, job.run_id, "--revision", str(job.revision))))
    elif job.phase not in FINAL:
        rows.append(("next", _command(folder, "resume", job.run_id)))
    return "\n".join(row(label, text) for label, text in rows)


def _job_line(job: Job, overdue: bool) -> str:
    question = " ".join(job.question.split())
    question = question if len(question) <= 50 else f"{question[:47]}..."
    phase = "overdue" if overdue else job.phase
    return inert(f"{job.run_id:<10}  {phase:<9}  revision {job.revision}  {question}")


def _event_line(event: Event) -> str:
    detail = f"refuses: {event.detail}" if event.kind.endswith("_refused") else event.detail
    return inert(f"{_local_time(event.tick)}  {event.phase:<9}  {detail}")


def _phase_text(job: Job, overdue: bool) -> str:
    if overdue:
        return f"{job.phase}, but the deadline has passed"
    if missed_deadline(job):
        return f"STOPPED: the deadline passed at {_local_time(job.deadline)}"
    if job.stop_reason is not None:
        return f"STOPPED: {job.stop_reason}"
    if job.decision is not None:
        return _decision_text(job)
    if job.phase is Phase.REVIEW:
        return "REVIEW: waiting for a decision"
    return f"{job.phase}: its process ended before there was a draft"


def _refusal_text(result: StepResult, folder: Path) -> str:
    job = result.job
    history = f"See what happened: {_command(folder, 'history', job.run_id)}"
    again = f"Start again: {_command(folder, 'ask', 'QUESTION')}"
    match result.refused:
        case DeskReason.NO_DRAFT:
            why = f"there is no draft yet. Make one: {_command(folder, 'resume', job.run_id)}"
        case DeskReason.ALREADY_DECIDED:
            why = f"the run is already decided and {_decision_text(job)}. {history}"
        case DeskReason.DEADLINE:
            deadline = _local_time(job.deadline)
            why = f"the deadline passed at {deadline}, so the run is STOPPED. {again}"
        case DeskReason.FINISHED:
            why = f"the run has already STOPPED ({job.stop_reason}). {again}"
        case Reason.STALE_REVISION:
            why = f"the draft is at revision {job.revision}, which is not the one that you named. "
            why += f"Read it: {_command(folder, 'show', job.run_id)}"
        case Reason.UNKNOWN_REVIEWER:
            why = f"that name may not review. Give --reviewer {' or '.join(REVIEWERS)}."
        case Reason.BAD_TICK:
            drafted = _local_time(job.drafted_at)
            why = f"the clock is behind the draft, made {drafted}. Set it, and retry."
        case _:
            why = history
    return f"{job.run_id}: refused ({result.refused}): {why}"


def _decision_text(job: Job) -> str:
    assert job.decision is not None
    verb = "approved" if job.decision.approve else "rejected"
    return f"{job.phase}: {job.decision.reviewer} {verb} revision {job.decision.revision}"


def _command(folder: Path, *words: str) -> str:
    """Spell a step of this desk as a shell command."""
    where: list[str | Path] = [] if folder == DEFAULT_FOLDER else ["--dir", folder]
    return handrail_command("desk", *words, *where)


def _local_time(tick: int) -> str:
    # By way of UTC, since Windows has no naive local time for the first day of 1970.
    return datetime.fromtimestamp(tick, UTC).astimezone().strftime("%Y-%m-%d %H:%M:%S %z")

"""What each step of `handrail desk` calls, and the exit code that it ends with."""

import sqlite3
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from handrail.cli import desk_words as words
from handrail.cli.exits import Exit
from handrail.cli.terminal import complain, inert, print_json
from handrail.engine import FINAL, Budget, Reason, Refused
from handrail.engine.authority import require_text
from handrail.labs.desk.checkpoints import CheckpointFile
from handrail.labs.desk.desk import Desk, Outcome
from handrail.labs.desk.folder import CHECKPOINTS, DeskError, NoDesk, open_desk


def act(options: Namespace) -> Exit:
    folder = options.dir
    try:
        return _take_step(options, folder)
    except NoDesk as error:
        if options.step == "list":
            return _list(None, options, folder)
        message = f"unknown run {options.run!r}: {error}. Name the desk's folder with --dir."
        return _unusable(options, Reason.UNKNOWN_RUN, message)
    except DeskError as error:
        return _unusable(options, "unusable_desk", str(error))
    except sqlite3.Error as error:
        message = f"cannot write {folder / CHECKPOINTS}: {error}. Check the disk, then resume."
        return _unusable(options, "unusable_desk", message)
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"cannot use {error.filename or folder}: {error.strerror}. Check --dir."
        return _unusable(options, "unusable_desk", message)
    except Refused as refusal:
        advice = f"See the runs: {words.command(folder, 'list', None, '--all')}"
        if refusal.reason is Reason.BAD_TEXT:
            advice = "Type it again, in quotes."
        return _unusable(options, refusal.reason, f"{refusal.detail}. {advice}")


def _take_step(options: Namespace, folder: Path) -> Exit:
    asking = options.step == "ask"
    if asking:
        require_text("a question", options.text)
    with open_desk(folder, asking, budget=Budget(review_ticks=options.deadline)) as desk:
        if options.step == "list":
            return _list(desk, options, folder)
        if options.step == "history":
            return _history(desk, options)
        outcome = _outcome(desk, options)
    if isinstance(desk.checkpoints, CheckpointFile) and desk.checkpoints.kept_as:
        kept = desk.checkpoints.kept_as
        complain(f"the checkpoints were unusable, and are now {kept}. No run needs that file.")
    if outcome.refused:
        complain(words.refusal(outcome, folder))
    if options.json:
        print_json(words.as_json(outcome, desk.overdue(outcome.job)))
    elif not outcome.refused:
        print(words.card(outcome.job, desk.overdue(outcome.job), folder))
        if options.step == "resume" and outcome.job.phase in FINAL:
            print("The run is finished, and nothing is left to resume.")
    return Exit.FAILED if outcome.refused else Exit.OK


def _outcome(desk: Desk, options: Namespace) -> Outcome:
    match options.step:
        case "ask":
            return desk.ask(options.text, options.id)
        case "revise":
            return desk.revise(options.run, options.text)
        case "approve" | "reject":
            approve = options.step == "approve"
            return desk.decide(options.run, options.revision, options.reviewer, approve)
        case "resume":
            return desk.resume(options.run)
        case _:
            return Outcome(desk.engine.load(options.run))


def _list(desk: Desk | None, options: Namespace, folder: Path) -> Exit:
    runs = []
    if desk is not None:
        jobs = map(desk.engine.load, desk.engine.store.run_ids())
        runs = [(job, desk.overdue(job)) for job in jobs if options.all or job.phase not in FINAL]
    if options.json:
        print_json([words.as_json(Outcome(job), overdue) for job, overdue in runs])
    elif runs:
        print("\n".join(words.line(*each) for each in runs))
    else:
        # A mistyped folder must not read as a desk at which all the work is done.
        why = "Nothing waits" if desk else f"There is no desk in {folder}"
        print(inert(f"{why}. Start a run: {words.command(folder, 'ask', None, 'QUESTION')}"))
    return Exit.OK


def _history(desk: Desk, options: Namespace) -> Exit:
    events = desk.engine.history(options.run)
    if options.json:
        print_json([asdict(event) for event in events])
    else:
        print("\n".join(map(words.event_line, events)))
    return Exit.OK


def _unusable(options: Namespace, error: str, message: str) -> Exit:
    complain(message)
    if options.json:
        print_json({"error": error, "message": message})
    return Exit.WRONG_USE

"""Run a review desk on disk: ask today, approve tomorrow, kill it whenever you like."""

import json
import sqlite3
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import asdict
from pathlib import Path

from handrail.cli import desk_words as words
from handrail.cli.exits import Exit
from handrail.cli.terminal import complain, print_json
from handrail.course.errors import UsageError
from handrail.engine import FINAL, REVIEWER, Budget, Reason, Refused
from handrail.engine.authority import require_text
from handrail.labs.desk.checkpoints import CheckpointFile
from handrail.labs.desk.desk import Desk, Outcome
from handrail.labs.desk.folder import CHECKPOINTS, REVIEWERS, DeskError, NoDesk, open_desk
from handrail.runner.interpreter import run_with_langgraph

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
    parser.set_defaults(dir=str(words.DEFAULT_FOLDER), json=False, deadline=7 * DAY)
    parser.add_argument("--handed-over", help=SUPPRESS)
    subparsers = parser.add_subparsers(dest="step", metavar="STEP")
    step = {name: subparsers.add_parser(name, help=text) for name, text in STEPS.items()}
    for each in (parser, *step.values()):
        each.add_argument("--dir", default=SUPPRESS, help="the desk's folder (default: desk)")
        each.add_argument("--json", default=SUPPRESS, action="store_true", help="for programs")
    for name in STEPS.keys() - {"ask", "list"}:
        step[name].add_argument("run", metavar="RUN")
    step["ask"].add_argument("text", metavar="QUESTION")
    step["ask"].add_argument("--id", type=_run_id, help="name the run, so a retry makes no second")
    step["ask"].add_argument(
        "--deadline", type=_seconds, default=SUPPRESS, metavar="SECONDS", help="default: 7 days"
    )
    step["list"].add_argument("--all", action="store_true", help="finished runs too")
    step["revise"].add_argument("text", metavar="TEXT")
    for each in (step["approve"], step["reject"]):
        each.add_argument("--revision", type=int, required=True, metavar="N", help="as shown")
        each.add_argument("--reviewer", default=REVIEWER, help=" (default) or ".join(REVIEWERS))


def run(options: Namespace) -> int:
    if options.handed_over:
        options = Namespace(**json.loads(options.handed_over))
    elif options.step is None:
        raise UsageError(
            f"name a step: {', '.join(STEPS)}.\n"
            'Start with: handrail desk ask "When is the museum open?"'
        )
    elif options.step not in READ_ONLY:
        # The same command again, in the Python that has LangGraph.
        handed = json.dumps(vars(options), ensure_ascii=False)
        return run_with_langgraph("handrail.cli.main", ["desk", "--handed-over", handed])
    folder = Path(options.dir).expanduser()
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
    except Refused as refusal:
        advice = f"See the runs: {words.command(folder, 'list', None, '--all')}"
        if refusal.reason is Reason.BAD_TEXT:
            advice = "Type it again, in quotes."
        return _unusable(options, refusal.reason, f"{refusal}. {advice}")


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
        print(f"Nothing waits. Start a run: {words.command(folder, 'ask', None, 'QUESTION')}")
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


def _run_id(text: str) -> str:
    if not (text[:1].isalnum() and text.isprintable() and len(text) <= 80):
        raise ArgumentTypeError("give up to 80 printable characters, a letter or digit first")
    return text


def _seconds(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 3650 * DAY):
        raise ArgumentTypeError(f"give whole seconds, from 1 to {3650 * DAY} (ten years)")
    return int(text)

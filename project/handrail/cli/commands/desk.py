"""Run a review desk on disk: ask today, approve tomorrow, kill it whenever you like."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace

from handrail.cli.desk_actions import act
from handrail.cli.desk_words import DEFAULT_FOLDER
from handrail.cli.lab_commands import typed_path, whole_number
from handrail.course.errors import UsageError
from handrail.engine import REVIEWER
from handrail.labs.desk.folder import REVIEWERS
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
    if options.step in READ_ONLY or options.handed_over:
        return act(options)
    # The same command again, in the Python that has LangGraph.
    return run_with_langgraph("handrail.cli.main", ["desk", "--handed-over", *options.as_typed])


def _run_id(text: str) -> str:
    if not (text[:1].isalnum() and text.isprintable() and len(text) <= 80):
        raise ArgumentTypeError("give up to 80 printable characters, a letter or digit first")
    return text

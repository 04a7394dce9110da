"""Hold your own build_graph(engine, checkpointer) to the Engine's contract, under faults."""

import re
import shlex
import textwrap
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import asdict
from pathlib import Path

from handrail.cli.exits import Exit, exit_for
from handrail.cli.terminal import inert, paint, print_json
from handrail.course.errors import UsageError
from handrail.explore.report import counted
from handrail.explore.schedule import BadSchedule, parse_schedule
from handrail.explore.story import WIDTH, tell
from handrail.labs.conform import Finding, conform
from handrail.runner.verdict import Status


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a Python file with build_graph")
    parser.add_argument("--faults", type=_count, default=2, metavar="N", help="default: 2")
    parser.add_argument(
        "--seconds", type=_count, default=120, metavar="N", help="of processor time (default: 120)"
    )
    parser.add_argument("--schedule", metavar="S", help="rerun one story, and no other")
    parser.add_argument("--json", action="store_true", help="print the result for programs")


def run(options: Namespace) -> Exit:
    if not options.file.is_file():
        raise UsageError(f"{options.file} is not a file. Name the one that defines build_graph.")
    if options.seconds == 0:
        raise UsageError("--seconds 0 leaves no time to try anything. Give 1 or more.")
    try:
        parse_schedule("0" if options.schedule is None else options.schedule)
    except BadSchedule as error:
        raise UsageError(str(error)) from error
    finding = conform(options.file, options.faults, options.seconds, options.schedule)
    status = finding.verdict.status
    if options.json:
        print_json(_as_json(finding, options.file))
    else:
        print(paint(status.upper(), status), inert(_told(finding, options.file)))
    return Exit.WRONG_USE if status is Status.ERROR else exit_for([status])


def _told(finding: Finding, file: Path) -> str:
    verdict, story = finding.verdict, finding.verdict.story
    parts = [f"{file}: {verdict.message}"]
    if verdict.steps:
        parts.append(tell(verdict.steps))
    if verdict.status is Status.TIMEOUT and verdict.schedules:
        parts.append("Give it more --seconds, or fewer --faults.")
    if story is not None:
        lesson = f' Lesson 7, "{story.rule.see}".' if story.rule.see else ""
        again = shlex.join(["handrail", "conform", str(file), "--schedule", story.schedule])
        tried = f"Shortest of {counted(verdict.schedules, 'schedule')} tried."
        parts += [tell(story.steps), _parting(finding)]
        parts.append(f"{tried} Rule `{story.rule.name}`.{lesson}\nAgain: {again}")
    return "\n\n".join(parts)


def _parting(finding: Finding) -> str:
    parting = finding.parting
    if not finding.compared:
        return "The graph did not run far enough to be compared with the hand-written driver."
    if parting is None:
        return (
            "In this story the graph and the hand-written driver do not differ in what they do\n"
            "to the Engine. The broken rule is about how the graph is built."
        )
    rows = [("both", step) for step in parting.shared[-1:]]
    rows += [("graph", parting.graph), ("driver", parting.driver)]
    number = len(parting.shared) + 1
    lines = [
        f"The graph and the hand-written driver first differ at their step {number} on the Engine:"
    ]
    for who, step in rows:
        step = re.sub(r"'([0-9a-f]{8})[0-9a-f]{56}'", r"'\1...'", step)[:400]
        lines.append(
            textwrap.fill(step, WIDTH, initial_indent=f"  {who:<8}", subsequent_indent=" " * 10)
        )
    return "\n".join(lines)


def _as_json(finding: Finding, file: Path) -> dict[str, object]:
    verdict, story, parting = finding.verdict, finding.verdict.story, finding.parting
    return {
        "format": 1,
        "file": str(file),
        "status": verdict.status,
        "message": verdict.message,
        "faults": verdict.faults,
        "schedules": verdict.schedules,
        "rule": story.rule.name if story else None,
        "schedule": story.schedule if story else None,
        "story": [asdict(step) for step in (story.steps if story else verdict.steps)],
        "compared": finding.compared,
        "difference": {"step": len(parting.shared) + 1, **asdict(parting)} if parting else None,
    }


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 7):
        raise ArgumentTypeError("give a whole number from 0 to 999999")
    return int(text)

"""Check that a graph which drives the Engine keeps the Engine's contract, under faults."""

import re
import textwrap
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from handrail.cli.terminal import Exit, exit_for, inert, paint, print_json, typed_path, whole_number
from handrail.course.advice import Passage
from handrail.course.catalogue import load_course
from handrail.course.errors import UsageError
from handrail.explore.report import counted
from handrail.explore.schedule import BadSchedule, parse_schedule
from handrail.explore.story import WIDTH, format_steps
from handrail.labs.conform import ConformResult, conform
from handrail.reporting import explain_cause
from handrail.runner.verdict import Status
from handrail.shell import handrail_command

MOST = 999_999


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=typed_path, metavar="FILE", help="a Python file with build_graph"
    )
    parser.add_argument(
        "--faults", type=whole_number(0, MOST), default=2, metavar="N", help="default: 2"
    )
    parser.add_argument(
        "--seconds",
        type=whole_number(1, MOST),
        default=120,
        metavar="N",
        help="of processor time (default: 120)",
    )
    parser.add_argument("--schedule", metavar="S", help="rerun one story, and no other")
    parser.add_argument("--json", action="store_true", help="print the result for programs")


def run(options: Namespace) -> Exit:
    if not options.file.is_file():
        raise UsageError(f"{options.file} is not a file. Name the one that defines build_graph.")
    try:
        parse_schedule("0" if options.schedule is None else options.schedule)
    except BadSchedule as error:
        raise UsageError(str(error)) from error
    result = conform(options.file, options.faults, options.seconds, options.schedule)
    status = result.verdict.status
    if options.json:
        print_json(_as_json(result, options.file))
    else:
        print(paint(status.upper(), status), inert(_as_text(result, options.file)))
    return Exit.WRONG_USE if status is Status.ERROR else exit_for([status])


def _as_text(result: ConformResult, file: Path) -> str:
    verdict, story = result.verdict, result.verdict.story
    parts = [f"{file}: {verdict.message}"]
    if verdict.steps:
        parts.append(format_steps(verdict.steps))
    if verdict.cause:
        parts.append(explain_cause(verdict.cause))
    if verdict.status is Status.TIMEOUT and verdict.schedules:
        parts.append("Give it more --seconds, or fewer --faults.")
    if story is not None:
        part = load_course().module(7).part_for(story.rule.see)
        lesson = f" {Passage(part, story.rule.see)}." if story.rule.see else ""
        again = handrail_command("conform", file, "--schedule", story.short_schedule)
        tried = f"Shortest of {counted(verdict.schedules, 'schedule')} tried."
        parts += [format_steps(story.steps), _describe_divergence(result)]
        parts += [explain_cause(story.cause)] if story.cause else []
        parts.append(f"{tried} Rule `{story.rule.name}`.{lesson}\nAgain: {again}")
    return "\n\n".join(parts)


def _describe_divergence(result: ConformResult) -> str:
    divergence = result.divergence
    if not result.compared:
        return "The graph did not run far enough to be compared with the hand-written driver."
    if divergence is None:
        return (
            "In this story the graph and the hand-written driver do not differ in what they do\n"
            "to the Engine. The broken rule is about how the graph is built."
        )
    rows = [("both", step) for step in divergence.shared[-1:]]
    rows += [("graph", divergence.graph), ("driver", divergence.driver)]
    number = len(divergence.shared) + 1
    lines = [
        f"The graph and the hand-written driver first differ at their step {number} on the Engine:"
    ]
    for who, step in rows:
        step = re.sub(r"'([0-9a-f]{8})[0-9a-f]{56}'", r"'\1...'", step)[:400]
        lines.append(
            textwrap.fill(step, WIDTH, initial_indent=f"  {who:<8}", subsequent_indent=" " * 10)
        )
    return "\n".join(lines)


def _as_json(result: ConformResult, file: Path) -> dict[str, object]:
    verdict, story, divergence = result.verdict, result.verdict.story, result.divergence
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
        "compared": result.compared,
        "difference": {"step": len(divergence.shared) + 1, **asdict(divergence)}
        if divergence
        else None,
    }

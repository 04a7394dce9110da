"""What `handrail conform` says about a graph: to people, and to programs."""

import re
import textwrap
from dataclasses import asdict
from pathlib import Path

from handrail.explore.report import counted
from handrail.explore.story import WIDTH, format_steps
from handrail.labs.conform import Finding
from handrail.labs.shell import handrail_command
from handrail.runner.verdict import Status


def told(finding: Finding, file: Path) -> str:
    verdict, story = finding.verdict, finding.verdict.story
    parts = [f"{file}: {verdict.message}"]
    if verdict.steps:
        parts.append(format_steps(verdict.steps))
    if verdict.status is Status.TIMEOUT and verdict.schedules:
        parts.append("Give it more --seconds, or fewer --faults.")
    if story is not None:
        lesson = f' Lesson 7, "{story.rule.see}".' if story.rule.see else ""
        again = handrail_command("conform", file, "--schedule", story.schedule)
        tried = f"Shortest of {counted(verdict.schedules, 'schedule')} tried."
        parts += [format_steps(story.steps), _parting(finding)]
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


def as_json(finding: Finding, file: Path) -> dict[str, object]:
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

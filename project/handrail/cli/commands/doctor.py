"""Say what works on this machine, and what to install for the rest."""

from argparse import ArgumentParser, Namespace

from handrail.cli.terminal import Exit, exit_for, inert, paint
from handrail.course.doctor import diagnose
from handrail.runner.command import Runner
from handrail.runner.verdict import Status

_LABELS = {Status.PASSED: "ok", Status.BLOCKED: "missing", Status.FAILED: "broken", None: "note"}
_CONCLUSIONS = {
    Exit.OK: "Everything works.",
    Exit.BLOCKED: "The core modules work as it is. For the rest, install what is missing.",
    Exit.FAILED: "Mend what is broken, then run again: handrail doctor",
}


def arguments(parser: ArgumentParser) -> None:
    """This command takes no arguments."""


def run(options: Namespace) -> Exit:
    statuses = []
    with Runner() as runner:
        for found in diagnose(runner):
            label = paint(f"{_LABELS[found.status]:<9}", found.status or "faint")
            detail = inert(found.detail).replace("\n", "\n" + " " * 25)
            print(f"{label}{found.subject:<16}{detail}", flush=True)
            statuses.append(found.status or Status.PASSED)
    code = exit_for(statuses)
    print(f"\n{_CONCLUSIONS[code]}")
    return code

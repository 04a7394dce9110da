"""The exit codes of every command. Scripts and CI rely on them."""

from collections.abc import Iterable
from enum import IntEnum

from handrail.runner.verdict import Status


class Exit(IntEnum):
    """An exit code. BLOCKED means that nothing failed, but something could not be run."""

    OK = 0
    FAILED = 1
    WRONG_USE = 2
    BLOCKED = 3
    INTERRUPTED = 130


def exit_for(statuses: Iterable[Status]) -> Exit:
    """The exit code for a set of results.

    Work that awaits an instructor counts as OK. Missing or untouched work counts as failed.
    """
    found = set(statuses) - {Status.PASSED, Status.PENDING}
    if found - {Status.BLOCKED}:
        return Exit.FAILED
    return Exit.BLOCKED if found else Exit.OK

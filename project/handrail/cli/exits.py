"""Exit codes. Scripts and CI rely on these."""

from collections.abc import Iterable
from enum import IntEnum

from handrail.runner.verdict import Status


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    WRONG_USE = 2
    BLOCKED = 3
    INTERRUPTED = 130


def exit_for(statuses: Iterable[Status]) -> Exit:
    """Work that awaits an instructor has not failed. Work that was never done has."""
    found = set(statuses) - {Status.PASSED, Status.PENDING}
    if found - {Status.BLOCKED}:
        return Exit.FAILED
    return Exit.BLOCKED if found else Exit.OK

"""Errors that a person can mend, sorted by who that person is. Any other is Handrail's own bug."""

import difflib
from collections.abc import Iterable


class UsageError(Exception):
    """Whoever ran the command named something that is not there, or gave an unreadable file."""


class CourseError(Exception):
    """A file of the course itself is wrong, which is for its author to mend."""


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """A sentence that offers the nearest name, or nothing if none is near."""
    nearest = difflib.get_close_matches(typed.lower(), list(names), n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""

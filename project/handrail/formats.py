"""Refuses a stored file that a later release wrote. Any layer may import this module."""

from collections.abc import Callable


def refuse_newer_format(
    what: object, found: object, newest: int, error_type: Callable[[str], Exception]
) -> None:
    """Raise `error_type` if `found` is a format number above `newest`. `what` names the file.

    A value that is no number is left to the caller, which knows how its file can be mended.
    """
    if type(found) is int and found > newest:
        raise error_type(f"{what} has format {found}, from a newer Handrail. Upgrade to open it.")

"""Finds the line at fault when a graph's nodes live in another file than its builder."""

import sysconfig
from pathlib import Path
from traceback import walk_tb

from handrail.runner.interpreter import PACKAGE

_NOT_THEIRS = (PACKAGE, Path(sysconfig.get_path("stdlib")))


def place_in_own_code(error: BaseException) -> str:
    """The innermost line that is not Python's, Handrail's or an installed library's."""
    place = ""
    for frame, line in walk_tb(error.__traceback__):
        file = Path(frame.f_code.co_filename)
        installed = {"site-packages", "dist-packages"} & set(file.parts)
        if file.is_absolute() and not installed and not any(map(file.is_relative_to, _NOT_THEIRS)):
            place = f"{file.name}:{line}"
    return place

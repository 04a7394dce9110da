"""The kinds of argument that several labs take."""

import os
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path


def typed_path(text: str) -> Path:
    """A shell leaves the ~ of `--dir=~/desk` alone, and nobody means a folder of that name."""
    if not text:
        # Path("") is the current folder, which is a bad guess for a variable that was not set.
        raise ArgumentTypeError("this is empty. Give a path")
    return Path(os.path.expanduser(text))


def whole_number(least: int, most: int, unit: str = "a whole number") -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and len(text) <= len(str(most)) and least <= int(text) <= most):
            raise ArgumentTypeError(f"give {unit}, from {least} to {most}")
        return int(text)

    return read

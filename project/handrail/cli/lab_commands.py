"""The argument types and the labelled rows of output that the labs' commands share."""

import os
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from handrail.cli.terminal import inert

LABEL_WIDTH = 10


def typed_path(text: str) -> Path:
    """Read a path argument. Expands the ~ of `--dir=~/desk`, which a shell leaves alone."""
    if not text:
        # Path("") is the current folder, which is a bad guess for a variable that was not set.
        raise ArgumentTypeError("this is empty. Give a path")
    return Path(os.path.expanduser(text))


def whole_number(least: int, most: int, unit: str = "a whole number") -> Callable[[str], int]:
    """Make an argument type that accepts the integers from `least` to `most`."""

    def read(text: str) -> int:
        if not (text.isdecimal() and len(text) <= len(str(most)) and least <= int(text) <= most):
            raise ArgumentTypeError(f"give {unit}, from {least} to {most}")
        return int(text)

    return read


def row(label: str, text: str) -> str:
    """Format a label and its text. Later lines are indented, so none can pass for another row."""
    return label.ljust(LABEL_WIDTH) + inert(text).replace("\n", "\n" + " " * LABEL_WIDTH)

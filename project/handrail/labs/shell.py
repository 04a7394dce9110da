"""Spells a `handrail` command for a message, so that it can be pasted into a shell."""

import os
import shlex
from pathlib import Path


def handrail_command(*words: str | Path) -> str:
    """Quote `handrail` and its arguments as one line. Pass each path as a Path."""
    return shlex.join(["handrail", *map(_as_argument, words)])


def _as_argument(word: str | Path) -> str:
    # Quoting does not stop a parser from taking a path that begins with a dash for an option.
    is_dashed = isinstance(word, Path) and str(word).startswith("-")
    return os.path.join(os.curdir, word) if is_dashed else str(word)

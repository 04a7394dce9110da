"""The command that a message ends with, spelled so that it can be pasted into a shell."""

import os
import shlex
from pathlib import Path


def handrail_command(*words: str | Path) -> str:
    return shlex.join(["handrail", *map(_spelled, words)])


def _spelled(word: str | Path) -> str:
    # Quoting does not stop a parser from taking a path that begins with a dash for an option.
    is_dashed = isinstance(word, Path) and str(word).startswith("-")
    return os.path.join(os.curdir, word) if is_dashed else str(word)

"""Spells a command for a message, so that it can be pasted into a shell."""

import os
import re
import shlex
import sys
from pathlib import Path


def quote(word: str) -> str:
    """Quote one argument for the shell of this system."""
    return quote_for_windows(word) if sys.platform == "win32" else shlex.quote(word)


def quote_for_windows(word: str) -> str:
    """Quote for both PowerShell and cmd, which has no single quotes.

    What PowerShell would expand is escaped in its way. In cmd that is misspelt, but runs nothing.
    """
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    return '"' + re.sub("[$`“”„]", r"`\g<0>", word).replace('"', '""') + '"'


def pip_install(python: str) -> str:
    """The start of a command that installs packages for this Python."""
    program = quote(python)
    # PowerShell takes a quoted program for a string, unless & stands before it.
    call = "& " if sys.platform == "win32" and program != python else ""
    return f"{call}{program} -m pip install"


def handrail_command(*words: str | Path) -> str:
    """Quote `handrail` and its arguments as one line. Pass each path as a Path."""
    return " ".join(["handrail", *(quote(_as_argument(word)) for word in words)])


def _as_argument(word: str | Path) -> str:
    # Quoting does not stop a parser from taking a path that begins with a dash for an option.
    is_dashed = isinstance(word, Path) and str(word).startswith("-")
    return os.path.join(os.curdir, word) if is_dashed else str(word)

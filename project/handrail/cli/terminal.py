"""What every command shares: exit codes, argument types, and safe, coloured output."""

import json
import os
import re
import shutil
import signal
import sys
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handrail.runner.verdict import Status

LABEL_WIDTH = 10

_COLOURS = {
    "passed": "1;32",
    "failed": "1;31",
    "error": "1;31",
    "timeout": "1;31",
    "missing": "1;31",
    "blocked": "1;33",
    "pending": "33",
    "edited": "33",
    "untouched": "2",
    "heading": "1",
    "faint": "2",
}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Exit(IntEnum):
    """An exit code. BLOCKED means that nothing failed, but something could not be run."""

    OK = 0
    FAILED = 1
    WRONG_USE = 2
    BLOCKED = 3
    INTERRUPTED = 130


def exit_for(statuses: Iterable["Status"]) -> Exit:
    """The exit code for a set of results.

    Work that awaits an instructor counts as OK. Missing or untouched work counts as failed.
    """
    # Imported late, so that `check` can start its worker before it loads the explorer.
    from handrail.runner.verdict import Status

    found = set(statuses) - {Status.PASSED, Status.PENDING}
    if found - {Status.BLOCKED}:
        return Exit.FAILED
    return Exit.BLOCKED if found else Exit.OK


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


def is_interactive() -> bool:
    """Whether both input and output are a terminal, so that a person can see and answer."""
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


@cache
def understands_escapes() -> bool:
    """Whether the output is a terminal that obeys ANSI escape sequences."""
    if not sys.stdout.isatty() or os.getenv("TERM") == "dumb":
        return False
    if sys.platform == "win32":
        import ctypes

        # A Windows console takes escape sequences only once it has been asked to.
        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        output, virtual_terminal = kernel.GetStdHandle(-11), 4
        kernel.GetConsoleMode(output, ctypes.byref(mode))
        return bool(kernel.SetConsoleMode(output, mode.value | virtual_terminal))
    return True


def wants_colour() -> bool:
    return understands_escapes() and not os.environ.get("NO_COLOR")


def paint(text: str, style: str) -> str:
    """Colour `text` if colour is wanted. `style` is a status, "edited", "heading" or "faint"."""
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if wants_colour() else text


def inert(text: str) -> str:
    """Escape the control characters in untrusted text, so that it cannot steer the terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def row(label: str, text: str) -> str:
    """Format a label and its text. Later lines are indented, so none can pass for another row."""
    return label.ljust(LABEL_WIDTH) + inert(text).replace("\n", "\n" + " " * LABEL_WIDTH)


def from_here(path: Path) -> str:
    """A path for display: relative if it is inside the current folder, and otherwise whole."""
    here = Path.cwd()
    return inert(os.path.relpath(path) if path.is_relative_to(here) else str(path))


def complain(message: str) -> None:
    """Print an error message to standard error."""
    print(f"handrail: {inert(message)}", file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def confirm(question: str) -> bool:
    """Ask a yes-or-no question. End of input, as in a script, counts as no."""
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except (EOFError, UnicodeError):
        print()
        return False


def render_markdown(page: str, width: int) -> str:
    """Format Markdown for the terminal. In a pipe, or without rich, it is returned as written."""
    if not sys.stdout.isatty():
        return page.rstrip()
    try:
        from rich.console import Console

        from handrail.cli.rich_markdown import WholeMarkdown
    except ImportError:
        return page.rstrip()
    console = Console(
        width=min(width, 100),
        color_system="standard" if wants_colour() else None,
        legacy_windows=False,
    )
    with console.capture() as capture:
        console.print(WholeMarkdown(page, code_theme="ansi_dark", hyperlinks=False))
    return "\n".join(line.rstrip() for line in capture.get().splitlines()).strip("\n")


def print_markdown(page: str) -> None:
    print(render_markdown(page, shutil.get_terminal_size().columns))


def treat_kill_as_ctrl_c() -> None:
    """Make a `kill` or a closed terminal raise KeyboardInterrupt, so that clean-up code runs."""
    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no SIGHUP, and `nohup` asks for it to be ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)

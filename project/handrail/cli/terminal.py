"""Colour where it is wanted, and text that cannot steer the terminal."""

import json
import os
import re
import sys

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
}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.getenv("TERM") != "dumb"


def paint(text: str, style: str) -> str:
    """`style` is a status, "edited" or "heading"."""
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if wants_colour() else text


def inert(text: str) -> str:
    """Spell out the control characters in text that a learner, or their code, chose."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def complain(message: str) -> None:
    print(f"handrail: {inert(message)}", file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_markdown(page: str) -> None:
    """Render a page in a terminal. A pipe, or a Python without rich, gets it as it is written."""
    if sys.stdout.isatty():
        try:
            from rich.console import Console
            from rich.markdown import Markdown
        except ImportError:
            pass
        else:
            console = Console()
            console.print(Markdown(page, code_theme="ansi_dark"), width=min(console.width, 100))
            return
    print(page.rstrip())

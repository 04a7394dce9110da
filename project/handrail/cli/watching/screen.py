"""A head, a body that scrolls and a foot. A pipe gets each new body once, as plain text."""

import re
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass

from handrail.cli.terminal import paint, understands_escapes

# The terminal's second screen, with no cursor and no wrapping of its own; and back again.
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l\x1b[?7l", "\x1b[?7h\x1b[?25h\x1b[?1049l"
_STYLE = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class Frame:
    """`focus` is a line of the body that must be in sight."""

    head: str
    body: str
    foot: str
    focus: int | None = None


class Screen:
    def __init__(self) -> None:
        self._whole = understands_escapes()
        self._drawn = ""
        self._top = 0
        self._room = 1

    @property
    def size(self) -> tuple[int, int]:
        columns, rows = shutil.get_terminal_size()
        # One column is spare: erasing to the end of a full line would take its last character.
        return max(columns - 1, 20), max(rows, 8)

    def take(self) -> None:
        """After Ctrl-Z this also puts back what was drawn."""
        if self._whole:
            _write(_ENTER + self._drawn)

    def give_back(self) -> None:
        if self._whole:
            with suppress(OSError):
                _write(_LEAVE)

    def rewind(self) -> None:
        self._top = 0

    def scroll(self, lines: int = 0, pages: int = 0) -> None:
        self._top += lines + pages * max(self._room - 1, 1)

    def draw(self, frame: Frame) -> None:
        if not self._whole:
            if frame.body != self._drawn:
                _write(f"{frame.head}\n\n{frame.body}\n\n{frame.foot}\n\n")
            self._drawn = frame.body
            return
        text = "\x1b[H" + "\x1b[K\n".join(self._lines(frame)) + "\x1b[J"
        if text != self._drawn:
            _write(text)
        self._drawn = text

    def _lines(self, frame: Frame) -> list[str]:
        width, height = self.size
        head, foot = wrap(frame.head, width), wrap(frame.foot, width)
        body = wrap(frame.body, width)
        room = self._room = max(height - len(head) - len(foot) - 2, 1)
        if frame.focus is not None:
            focus = len(wrap("\n".join(frame.body.split("\n")[: frame.focus + 1]), width))
            self._top = max(min(self._top, focus - 2), focus - room)
        top = self._top = max(min(self._top, len(body) - room), 0)
        shown, below = body[top : top + room], max(len(body) - top - room, 0)
        above_note = f"{top} more above: b or Up" if top else ""
        below_note = f"{below} more below: Space or Down" if below else ""
        padding = [""] * (room - len(shown))
        return [*head, _rule(above_note, width), *shown, *padding, _rule(below_note, width), *foot]


def wrap(text: str, width: int) -> list[str]:
    return [piece for line in text.expandtabs(4).split("\n") for piece in _fold(line, width)]


def _fold(line: str, width: int) -> list[str]:
    """Break a line at spaces. Colours take no room, which textwrap does not know."""
    if _length(line) <= width:
        return [line]
    margin = " " * min(len(line) - len(line.lstrip()), width // 2)
    pieces = [""]
    for word in re.findall(rf" *(?:{_STYLE.pattern}|\S){{1,{width - len(margin)}}}", line):
        if pieces[-1] and _length(pieces[-1] + word) > width:
            pieces.append(margin + word.lstrip())
        else:
            pieces[-1] += word
    return pieces


def _length(text: str) -> int:
    return len(_STYLE.sub("", text))


def _rule(note: str, width: int) -> str:
    return paint(f"{f' {note} --' if note else '':->{width}}", "faint")


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()

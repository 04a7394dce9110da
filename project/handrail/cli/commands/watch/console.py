"""The full-screen terminal of `watch`: drawing, scrolling and reading single keys."""

import os
import re
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from handrail.cli.terminal import paint, understands_escapes

if sys.platform == "win32":
    import msvcrt
else:
    import select
    import termios
    import tty

_KEY_NAMES = {"\r": "enter", "\n": "enter", " ": "pagedown", "\x1b": "escape", "\x04": "q"}
_SEQUENCES = {"A": "up", "B": "down", "5~": "pageup", "6~": "pagedown"}
_WINDOWS_CODES = {"H": "up", "P": "down", "I": "pageup", "Q": "pagedown"}
_KEY = re.compile(r"\x1b[\[O](?P<sequence>[0-9;]*[A-Za-z~])|.", re.DOTALL)

# Switch to the alternate screen, hide the cursor and turn off line wrapping; and undo all that.
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l\x1b[?7l", "\x1b[?7h\x1b[?25h\x1b[?1049l"
_STYLE = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class Frame:
    """One picture of the screen. Only `body` scrolls; its line `focus` is kept in sight."""

    head: str
    body: str
    foot: str
    focus: int | None = None


class Screen:
    """Draws frames. If the output is a pipe, each frame with a new body is printed as text."""

    def __init__(self) -> None:
        self._is_full_screen = understands_escapes()
        self._drawn = ""
        self._top = 0
        self._body_height = 1

    @property
    def size(self) -> tuple[int, int]:
        """The usable columns and rows."""
        columns, rows = shutil.get_terminal_size()
        # One column is spare: clearing to the end of a full line would erase its last character.
        return max(columns - 1, 20), max(rows, 8)

    def enter(self) -> None:
        """Switch to the alternate screen. After Ctrl-Z, this also draws the last frame again."""
        if self._is_full_screen:
            print(_ENTER + self._drawn, end="", flush=True)

    def leave(self) -> None:
        if self._is_full_screen:
            with suppress(OSError):
                print(_LEAVE, end="", flush=True)

    def scroll_to_top(self) -> None:
        self._top = 0

    def scroll(self, lines: int = 0, pages: int = 0) -> None:
        self._top += lines + pages * max(self._body_height - 1, 1)

    def draw(self, frame: Frame) -> None:
        if not self._is_full_screen:
            if frame.body != self._drawn:
                print(f"{frame.head}\n\n{frame.body}\n\n{frame.foot}\n\n", end="", flush=True)
            self._drawn = frame.body
            return
        text = "\x1b[H" + "\x1b[K\n".join(self._lines(frame)) + "\x1b[J"
        if text != self._drawn:
            print(text, end="", flush=True)
        self._drawn = text

    def _lines(self, frame: Frame) -> list[str]:
        width, height = self.size
        head, foot = wrap(frame.head, width), wrap(frame.foot, width)
        body = wrap(frame.body, width)
        body_height = self._body_height = max(height - len(head) - len(foot) - 2, 1)
        if frame.focus is not None:
            focus = len(wrap("\n".join(frame.body.split("\n")[: frame.focus + 1]), width))
            self._top = max(min(self._top, focus - 2), focus - body_height)
        top = self._top = max(min(self._top, len(body) - body_height), 0)
        shown, below = body[top : top + body_height], max(len(body) - top - body_height, 0)
        above_note = f"{top} more above: b or Up" if top else ""
        below_note = f"{below} more below: Space or Down" if below else ""
        padding = [""] * (body_height - len(shown))
        upper, lower = _divider(above_note, width), _divider(below_note, width)
        return [*head, upper, *shown, *padding, lower, *foot]


def wrap(text: str, width: int) -> list[str]:
    """Break text into lines of at most `width` visible characters."""
    return [piece for line in text.expandtabs(4).split("\n") for piece in _wrap_line(line, width)]


def _wrap_line(line: str, width: int) -> list[str]:
    """Break a line at spaces. textwrap would count colour codes as characters."""
    if _visible_length(line) <= width:
        return [line]
    margin = " " * min(len(line) - len(line.lstrip()), width // 2)
    pieces = [""]
    for word in re.findall(rf" *(?:{_STYLE.pattern}|\S){{1,{width - len(margin)}}}", line):
        if pieces[-1] and _visible_length(pieces[-1] + word) > width:
            pieces.append(margin + word.lstrip())
        else:
            pieces[-1] += word
    return pieces


def _visible_length(text: str) -> int:
    return len(_STYLE.sub("", text))


def _divider(note: str, width: int) -> str:
    return paint(f"{f' {note} --' if note else '':->{width}}", "faint")


def keys_in(typed: str) -> list[str]:
    """The names of the keys in raw input.

    An escape sequence is one key, so that the letter in an arrow key is not taken for a command.
    """
    return [
        _SEQUENCES.get(key["sequence"], "")
        if key["sequence"]
        else _KEY_NAMES.get(key[0], key[0].lower())
        for key in _KEY.finditer(typed)
    ]


class Keyboard:
    """Reads keys as they are pressed, with no Enter and no echo. Ctrl-C still interrupts."""

    def __init__(self) -> None:
        self._open = sys.stdin is not None
        self._is_terminal = self._open and sys.stdin.isatty()
        if sys.platform != "win32" and self._is_terminal:
            self._settings = termios.tcgetattr(sys.stdin)

    def enter(self) -> None:
        if sys.platform != "win32" and self._is_terminal:
            tty.setcbreak(sys.stdin, termios.TCSANOW)

    def leave(self) -> None:
        if sys.platform != "win32" and self._is_terminal:
            try:
                termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, self._settings)
            except termios.error:
                # The window was closed, and there are no settings to restore.
                self._open = False

    def read_keys(self, seconds: float) -> list[str]:
        """Wait up to `seconds` for input, and return the keys in it."""
        if sys.platform == "win32":
            if self._is_terminal and msvcrt.kbhit():
                key = msvcrt.getwch()
                if key in ("\x00", "\xe0"):
                    return [_WINDOWS_CODES.get(msvcrt.getwch(), "")]
                return keys_in(key)
        elif self._open:
            if not select.select([sys.stdin], [], [], seconds)[0]:
                return []
            if typed := os.read(sys.stdin.fileno(), 1024):
                return keys_in(typed.decode(errors="replace"))
            # End of input from a terminal means that it was closed, so quit. From a pipe it only
            # means that there are no more keys.
            self._open = False
            return ["q"] if self._is_terminal else []
        time.sleep(seconds)
        return []


@contextmanager
def full_screen(keyboard: Keyboard, screen: Screen) -> Iterator[None]:
    """Take over the terminal, and restore it however the block ends, and during Ctrl-Z."""

    def enter() -> None:
        keyboard.enter()
        screen.enter()

    def leave() -> None:
        screen.leave()
        keyboard.leave()

    with ExitStack() as undo:
        # SIGTERM, and SIGHUP from a closed window, clean up just as Ctrl-C does.
        # SIGINT is set too: a script that starts us may have left it ignored.
        handlers: dict[int, Callable[..., object]] = {
            signal.SIGINT: signal.default_int_handler,
            signal.SIGTERM: signal.default_int_handler,
        }
        if sys.platform != "win32":

            def suspend(*_: object) -> None:
                leave()
                os.kill(os.getpid(), signal.SIGSTOP)
                enter()

            handlers |= {signal.SIGHUP: signal.default_int_handler, signal.SIGTSTP: suspend}
        for number, handler in handlers.items():
            undo.callback(signal.signal, number, signal.signal(number, handler))
        undo.callback(leave)
        enter()
        yield

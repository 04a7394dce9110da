"""Keys as they are pressed, with no Enter and no echo. Ctrl-C still interrupts."""

import os
import re
import sys
import time

if sys.platform == "win32":
    import msvcrt
else:
    import select
    import termios
    import tty

_NAMES = {"\r": "enter", "\n": "enter", " ": "pagedown", "\x1b": "escape", "\x04": "q"}
_SEQUENCES = {"A": "up", "B": "down", "5~": "pageup", "6~": "pagedown"}
_WINDOWS_CODES = {"H": "up", "P": "down", "I": "pageup", "Q": "pagedown"}
_KEY = re.compile(r"\x1b[\[O](?P<sequence>[0-9;]*[A-Za-z~])|.", re.DOTALL)


def keys_in(typed: str) -> list[str]:
    """An escape sequence is one key, so that the letter in an arrow is not taken for a command."""
    return [
        _SEQUENCES.get(key["sequence"], "")
        if key["sequence"]
        else _NAMES.get(key[0], key[0].lower())
        for key in _KEY.finditer(typed)
    ]


class Keyboard:
    def __init__(self) -> None:
        self._open = sys.stdin is not None
        self._is_terminal = self._open and sys.stdin.isatty()
        if sys.platform != "win32" and self._is_terminal:
            self._settings = termios.tcgetattr(sys.stdin)

    def take(self) -> None:
        if sys.platform != "win32" and self._is_terminal:
            tty.setcbreak(sys.stdin, termios.TCSANOW)

    def give_back(self) -> None:
        if sys.platform != "win32" and self._is_terminal:
            try:
                termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, self._settings)
            except termios.error:
                # The window was closed, and there is nothing to give back.
                self._open = False

    def wait(self, seconds: float) -> list[str]:
        """The keys that come within so long."""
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
            # A terminal that ends has gone. A pipe that ends only has no more keys to send.
            self._open = False
            return ["q"] if self._is_terminal else []
        time.sleep(seconds)
        return []

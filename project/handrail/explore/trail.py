"""Remembers where the code under test left off, for a rule that is judged after it returned.

While that code runs, its line is on the stack. Once it has returned, only a trace function knows.
Tracing is slow, so a search traces only the one run whose story it shows.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# Past these the trail gives up, so that tracing never costs a run its time or its recursion limit.
MOST_CALLS = 300_000
MOST_NESTED = 200


class Trail:
    """For each call into the file `source` from outside it, the line at which that call ended."""

    def __init__(self, source: str | None) -> None:
        self._source = source
        self._exits: list[int] = []
        self._calls = self._nested = 0
        self._as_of: int | None = None

    @contextmanager
    def following(self) -> Iterator[None]:
        """Trace this block, unless a debugger or a coverage tool is tracing already."""
        if self._source is None or sys.gettrace() or threading.gettrace():
            yield
            return
        sys.settrace(self._on_call)
        threading.settrace(self._on_call)
        try:
            yield
        finally:
            threading.settrace(None)
            if self._is_unbroken:
                sys.settrace(None)

    @property
    def last_line(self) -> int:
        """The line that ran last, or 0 if that is not known."""
        exits = self._exits if self._as_of is None else self._exits[self._as_of :][:1]
        return exits[-1] if exits and self._is_unbroken else 0

    def next_call(self) -> int:
        """A number for the call that comes next, to give to `as_of`."""
        return len(self._exits)

    @contextmanager
    def as_of(self, call: int) -> Iterator[None]:
        """Judge one call in this block: `last_line` leaves out whatever ran after it."""
        self._as_of = call
        try:
            yield
        finally:
            self._as_of = None

    @property
    def _is_unbroken(self) -> bool:
        return sys.gettrace() == self._on_call

    def _on_call(self, frame: FrameType, event: str, value: object) -> Any:
        self._calls += 1
        if self._calls > MOST_CALLS or self._nested > MOST_NESTED:
            sys.settrace(None)
        elif frame.f_code.co_filename == self._source:
            self._nested += 1
            frame.f_trace_lines = False
            return self._on_event
        return None

    def _on_event(self, frame: FrameType, event: str, value: object) -> Any:
        if event == "return":
            self._nested -= 1
            if not self._nested:
                # Loading the file ends at its last line, which says nothing about a failure.
                self._exits.append(0 if frame.f_code.co_name == "<module>" else frame.f_lineno)
        return self._on_event

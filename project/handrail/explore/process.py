"""One life of the code under test, from its start to its end or its crash."""

from collections import Counter
from collections.abc import Callable
from types import TracebackType
from typing import NoReturn, Self


class Crash(BaseException):
    """Unwinds a process that has died. `except Exception` does not see it, as with a real kill."""


class Process:
    """A `with` block that may die at any of its crash points.

    Code can catch Crash, or run on in a `finally` block. It gains nothing: once the process
    is dead, every later crash point raises again, and so does `ensure_alive`. A store that
    calls either before it writes takes no write from a dead process.
    """

    def __init__(
        self,
        dies_at: Callable[[str], bool],
        on_death: Callable[[str], None],
        passed: Counter[str],
    ) -> None:
        self.crashed = False
        self.ended = False
        self.last_point = ""
        self._dies_at = dies_at
        self._on_death = on_death
        self._passed = passed

    def crash_point(self, name: str) -> None:
        """Offer to die here. The name completes the sentence "the process crashes ..."."""
        self.ensure_alive()
        self.last_point = name
        self._passed[name] += 1
        occurrence = self._passed[name]
        when = f"{name} ({_ordinal(occurrence)} time)" if occurrence > 1 else name
        if self._dies_at(when):
            self.crash(when)

    def crash(self, when: str) -> NoReturn:
        """Die here, without a choice."""
        self.ensure_alive()
        self._on_death(when)
        self.crashed = True
        raise Crash(when)

    def ensure_alive(self) -> None:
        if self.crashed:
            raise Crash("the process is dead")

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool:
        self.ended = True
        # Whatever a dead process raised on its way out never happened.
        return self.crashed and isinstance(error, Crash | Exception)


def _ordinal(number: int) -> str:
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{'th' if number % 100 in (11, 12, 13) else suffix}"

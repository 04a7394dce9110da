"""Time, as the Engine sees it: whole ticks from a clock that it was handed."""

from typing import Protocol


class Clock(Protocol):
    """Anything that can say which tick it is."""

    def now(self) -> int: ...


class ManualClock:
    """A clock that moves only when told to, so that every run can be repeated."""

    def __init__(self, tick: int = 5) -> None:
        self.tick = tick

    def now(self) -> int:
        return self.tick

    def advance(self, ticks: int = 1) -> None:
        if type(ticks) is not int or ticks < 0:
            raise ValueError(f"a clock moves forward by whole ticks, not by {ticks!r}")
        self.tick += ticks

"""One life of the learner's code: an event loop whose clock jumps over every wait."""

import asyncio
import selectors
from collections.abc import Iterator
from contextlib import closing, contextmanager
from types import ModuleType
from typing import Any

from handrail.explore import Code, simulated_system


class JumpingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout: float | None = None) -> Any:
        self.now += timeout or 0
        return super().select(None if timeout is None else 0)


class JumpingLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.clock = JumpingSelector()
        super().__init__(self.clock)
        # asyncio fires a timer this much early, which on Windows would be 16 ms.
        self._clock_resolution = 1e-9

    def time(self) -> float:
        return self.clock.now

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:
        # The clock would jump while another thread worked, so the work is done here.
        async def run() -> Any:
            return func(*args)

        return self.create_task(run())


@contextmanager
def new_process(code: Code, number: int) -> Iterator[tuple[ModuleType, JumpingLoop]]:
    """As after a real restart, the day and the process's id are new."""
    with (
        closing(JumpingLoop()) as loop,
        simulated_system(lambda: 1.9e9 + number * 100_000 + loop.time(), lambda: number),
    ):
        yield code.load(), loop

"""Names the moment before and the moment after each write that a desk makes to either store.

The simulated run and the real one are wired by this same code, so a name means one moment.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from handrail.engine import Event, Job
from handrail.labs.desk.desk import Desk

_NO_TASK = "00000000-0000-0000-0000-000000000000"


class Boundaries:
    """Stands in for a desk's checkpoints, and calls `reach` around every write."""

    def __init__(self, desk: Desk, reach: Callable[[str], None]) -> None:
        self.writing: str | None = None
        self._reach = reach
        self._checkpoints = desk.checkpoints
        self._answer_saved = threading.Event()
        self._answer_saved.set()
        self._reads = 0
        desk.checkpoints = self
        for name in ("commit", "note"):
            vars(desk.engine.store)[name] = self._engine_write(getattr(desk.engine.store, name))

    def set_aside(self) -> None:
        raise AssertionError("the desk gave up on checkpoints that nothing had damaged")

    @contextmanager
    def saver(self) -> Iterator[Any]:
        with self._checkpoints.saver() as saver:
            get_tuple, put, put_writes = saver.get_tuple, saver.put, saver.put_writes

            def read(config: object) -> Any:
                # A step invokes the graph twice only when the second time carries an answer.
                self._reads += 1
                if self._reads == 2:
                    self._answer_saved.clear()
                return get_tuple(config)

            def write(config: object, writes: Sequence[object], task: str, *more: object) -> None:
                what = "the answer" if task == _NO_TASK else "a node's result"
                try:
                    self._write(f"the graph saves {what}", put_writes, config, writes, task, *more)
                finally:
                    self._answer_saved.set()

            saver.get_tuple = read
            saver.put = lambda *given: self._write("the graph saves a checkpoint", put, *given)
            saver.put_writes = lambda config, writes, task, task_path="": write(
                config, writes, task, task_path
            )
            yield saver

    def _engine_write(self, write: Callable[[Job, Event], bool]) -> Callable[[Job, Event], Any]:
        def watched(job: Job, event: Event) -> Any:
            # LangGraph saves an answer from another thread, racing the node that receives it.
            # Here that write always goes first, or the boundaries would not repeat.
            if not self._answer_saved.wait(60):
                raise AssertionError("LangGraph never saved the answer")
            return self._write(f"the Engine saves {event.kind}", write, job, event)

        return watched

    def _write(self, what: str, write: Callable[..., object], *arguments: object) -> Any:
        self._reach(f"before {what}")
        self.writing = what
        result = write(*arguments)
        self.writing = None
        self._reach(f"after {what}")
        return result

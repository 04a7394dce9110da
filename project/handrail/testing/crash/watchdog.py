"""Ends a run that has made no progress for too long, by the wall clock."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import Any, TypeVar

from handrail.testing.crash.tasks import running_line
from handrail.testing.inline import loop_is_running

T = TypeVar("T")

_CHECK_EVERY = 0.1
_TIME_TO_UNWIND = 2.0


class Hang(KeyboardInterrupt):
    """Raised in the code that hangs. Like Ctrl-C, it passes `except Exception` and asyncio."""


class Watchdog:
    """Runs work that must call `beat` at least every `seconds`. `where` is the line that hung."""

    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds
        self.where = ""
        self._fired = False
        self._last_beat = time.monotonic()

    def beat(self) -> None:
        if self._fired:
            raise Hang
        self._last_beat = time.monotonic()

    def run(self, work: Callable[[], T]) -> T:
        """Return what the work returns, or raise Hang."""
        self.beat()
        if loop_is_running():
            return self._run_on_a_thread(work)
        if self.seconds is None:
            return work()
        if threading.current_thread() is threading.main_thread() and sys.platform != "win32":
            return self._run_here(work)
        return self._run_on_a_thread(work)

    def _is_overdue(self, thread: int) -> bool:
        if self.seconds is None or time.monotonic() - self._last_beat < self.seconds:
            return False
        if not self._fired:
            self.where = running_line(sys._current_frames().get(thread))
        self._fired = True
        return True

    def _run_here(self, work: Callable[[], T]) -> T:
        """Stay on the main thread, where the user's objects were made. A signal ends any wait."""
        main, done = threading.get_ident(), threading.Event()

        def watch() -> None:
            while not done.wait(_TIME_TO_UNWIND if self._fired else _CHECK_EVERY):
                if self._is_overdue(main):
                    signal.pthread_kill(main, signal.SIGURG)

        def interrupt(*_: Any) -> None:
            if self._fired and not done.is_set():
                raise Hang

        # SIGURG is ignored by default, and leaves SIGALRM to pytest-timeout.
        before = signal.signal(signal.SIGURG, interrupt)
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            return work()
        finally:
            done.set()
            watcher.join()
            signal.signal(signal.SIGURG, before or signal.SIG_DFL)

    def _run_on_a_thread(self, work: Callable[[], T]) -> T:
        """A thread that is blocked cannot be woken. It is left, to stop at its next line."""
        result: Future[T] = Future()

        def run() -> None:
            try:
                result.set_result(work())
            except BaseException as error:
                result.set_exception(error)

        thread = threading.Thread(target=copy_context().run, args=[run], daemon=True)
        thread.start()
        ident = thread.ident or 0
        try:
            while not wait([result], _CHECK_EVERY).done:
                if self._is_overdue(ident):
                    raise Hang
        except KeyboardInterrupt:
            self._fired = True
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(ident), ctypes.py_object(Hang)
            )
            thread.join(_CHECK_EVERY * 5)
            raise
        return result.result()

"""Makes LangGraph do its work on the calling thread, in the same order in every run.

LangGraph hands parallel tasks and saver writes to a thread pool. Their order is then a race, so
a schedule would not repeat. This module rests on LangGraph's internals, which
framework_tests/test_langgraph_internals.py pins.
"""

import asyncio
import inspect
import selectors
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from langchain_core.runnables.config import ContextThreadPoolExecutor

from handrail.explore.patching import patched
from handrail.testing.shortcuts import SHORTCUTS, forget_code_under_test

T = TypeVar("T")

_inline = ContextVar("inline", default=False)
_submit_to_pool = ContextThreadPoolExecutor.submit


class _Patches:
    """The patches are in place while any thread is inside `running_inline`."""

    lock = threading.Lock()
    users = 0
    stack = ExitStack()


@contextmanager
def running_inline() -> Iterator[None]:
    """Inside this block a graph starts no threads. Graphs on other threads run as usual."""
    with _Patches.lock:
        if not _Patches.users:
            for patch in _PATCHES:
                _Patches.stack.enter_context(patched(*patch))
        _Patches.users += 1
    token = _inline.set(True)
    try:
        yield
    finally:
        _inline.reset(token)
        with _Patches.lock:
            _Patches.users -= 1
            if not _Patches.users:
                _Patches.stack.close()
                forget_code_under_test()


def _submit(pool: Any, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    if not _inline.get():
        return _submit_to_pool(pool, function, *arguments, **named)
    future: Future[Any] = Future()
    # LangGraph 1.2 waits for a stream's output on the pool. Inline, that wait would never end.
    waits = arguments and getattr(arguments[0], "__qualname__", "") == "SyncQueue.wait"
    try:
        future.set_result(None if waits else copy_context().run(function, *arguments, **named))
    except Exception as error:
        # A Crash is no Exception. It passes through, so that no other task starts after it.
        future.set_exception(error)
    return future


def _set_default_loop(loop: Any) -> None:
    # LangGraph makes the running loop the thread's default, and an InlineLoop is soon closed.
    if not isinstance(loop, InlineLoop):
        asyncio.events.set_event_loop(loop)


_PATCHES = [
    (ContextThreadPoolExecutor, "submit", _submit),
    (asyncio, "set_event_loop", _set_default_loop),
    *SHORTCUTS,
]


class _TimedSelector(selectors.DefaultSelector):
    """Counts the time that an event loop has spent waiting."""

    waited = 0.0

    def select(self, timeout: float | None = None) -> Any:
        start = time.monotonic()
        events = super().select(timeout)
        if timeout != 0:
            self.waited += time.monotonic() - start if events or timeout is None else timeout
        return events


class InlineLoop(asyncio.SelectorEventLoop):
    """An event loop whose order repeats.

    What would go to its thread pool runs at once. Its clock moves only while it waits, so the
    speed of the machine does not decide which timer is first.
    """

    def __init__(self) -> None:
        self._timed_selector = _TimedSelector()
        super().__init__(self._timed_selector)
        # asyncio fires a timer this much early, which on Windows would be 16 ms.
        self._clock_resolution = 1e-9
        # After a crash many tasks end with an error that nobody is left to read.
        self.set_exception_handler(lambda loop, context: None)

    def time(self) -> float:
        return self._timed_selector.waited

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:  # type: ignore[override]
        future = self.create_future()
        # The function expects a thread without a loop, and may start one of its own.
        self.call_soon(self._run_without_loop, future, func, args)
        return future

    def _run_without_loop(self, future: Any, function: Any, arguments: tuple[Any, ...]) -> None:
        if future.cancelled():
            return
        asyncio._set_running_loop(None)
        try:
            future.set_result(function(*arguments))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            future.set_exception(error)
        finally:
            asyncio._set_running_loop(self)

    def finish(self, awaitable: Awaitable[T]) -> T:
        """Run until the awaitable is done. This works inside another running loop too."""
        if not loop_is_running():
            return self.run_until_complete(awaitable)
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(copy_context().run, self.run_until_complete, awaitable).result()

    def end(self) -> None:
        """Cancel whatever is still running, and close the loop."""
        try:
            if tasks := asyncio.all_tasks(self):
                for task in tasks:
                    task.cancel()
                self.finish(asyncio.wait(tasks, timeout=1))
            self.finish(self.shutdown_asyncgens())
        finally:
            self.close()


def loop_is_running() -> bool:
    return asyncio._get_running_loop() is not None


def finished(result: Any) -> Any:
    """The result itself, or what it gives when it is awaited on a loop of its own."""
    if not inspect.isawaitable(result):
        return result
    loop = InlineLoop()
    try:
        return loop.finish(result)
    finally:
        loop.end()

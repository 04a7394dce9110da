"""Keeps a crash test off the network while it runs, and spares it the waits between retries."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from handrail.explore.patching import patched
from handrail.runner.guard import SocketBlocked, makes_socket_pair
from handrail.testing.saver import inside_saver

_NOT_TRAFFIC = ("socket.__new__", "socket.gethostname", "socket.getservbyname")
_RETRYING_MODULES = ("langgraph.pregel._retry", "langchain.agents.middleware.", "tenacity")

# For each crash test that is running: the threads that it leaves alone, and whom it tells.
_blocks: list[tuple[set[threading.Thread], Callable[[str], object]]] = []


@contextmanager
def network_blocked(on_attempt: Callable[[str], object]) -> Iterator[None]:
    """Block sockets on this thread and on every thread that starts in the meantime."""
    _install_hook()
    block = (set(threading.enumerate()) - {threading.current_thread()}, on_attempt)
    _blocks.append(block)
    try:
        yield
    finally:
        _blocks.remove(block)


@cache
def _install_hook() -> None:
    # An audit hook cannot be removed. This one does nothing while `_blocks` is empty.
    sys.addaudithook(_refuse_sockets)


def _refuse_sockets(event: str, arguments: tuple[Any, ...]) -> None:
    if not _blocks or not event.startswith("socket.") or event in _NOT_TRAFFIC:
        return
    spared, on_attempt = _blocks[-1]
    if inside_saver.get() or threading.current_thread() in spared:
        return
    if makes_socket_pair(sys._getframe(1)):
        return
    address = next((each for each in arguments if isinstance(each, str | tuple)), "an address")
    # Importing urllib3 binds a socket, to see whether there is IPv6.
    if event != "socket.bind":
        on_attempt(str(address))
    raise SocketBlocked(f"crash_test runs without a network, so {event} to {address} was blocked")


def blocked_socket_behind(error: BaseException | None) -> BaseException | None:
    """The refusal that led to this error, if one did. HTTP clients wrap it several times."""
    for _ in range(30):
        if error is None or isinstance(error, SocketBlocked):
            return error
        error = error.__cause__ or error.__context__
    return None


@contextmanager
def retries_at_once() -> Iterator[None]:
    """Skip the backoff of LangGraph's, LangChain's and tenacity's retries, and no other sleep."""
    sleep, asleep = time.sleep, asyncio.sleep

    def unless_backoff(seconds: float) -> float:
        module = sys._getframe(2).f_globals.get("__name__", "")
        return 0 if module.startswith(_RETRYING_MODULES) else seconds

    with (
        patched(time, "sleep", lambda seconds: sleep(unless_backoff(seconds))),
        patched(asyncio, "sleep", lambda delay, result=None: asleep(unless_backoff(delay), result)),
    ):
        yield

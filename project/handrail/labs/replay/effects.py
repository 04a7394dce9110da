"""Blocks effects during a replay. This stops accidents; it is no sandbox.

A function marked `@effect` is skipped. Behind that, an audit hook refuses the usual ways out of a
Python process. It cannot see a write to a file or connection that was open already, C code that
calls the system itself, a change to an object in memory, or a thread that outlives the replay.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from handrail.runner.guard import makes_socket_pair

P = ParamSpec("P")
T = TypeVar("T")

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_FILES = "chmod chown link mkdir remove rename rmdir symlink truncate utime"
_PROCESSES = "exec fork forkpty kill killpg posix_spawn spawn startfile system"
_LOOKUPS = "getaddrinfo gethostbyaddr gethostbyname getnameinfo"
# For each audited call, the position of the argument that says what it is aimed at.
_TARGET = {
    **{f"os.{call}": 0 for call in f"{_FILES} {_PROCESSES}".split()},
    **{f"socket.{call}": 0 for call in _LOOKUPS.split()},
    **{f"socket.{call}": 1 for call in ("bind", "connect", "sendmsg", "sendto")},
    "subprocess.Popen": 1,
    "sqlite3.connect": 0,
    "open": 0,
}


class EffectBlocked(RuntimeError):
    """Raised in place of an effect. The attempt is reported even if this is caught."""


class _Blocking:
    """The state of the block. It covers the whole process, and so any thread that a node starts."""

    # None while effects are allowed.
    attempts: list[str] | None = None
    lock = threading.RLock()
    hook_installed = False


def effect(function: Callable[P, T]) -> Callable[P, T | None]:
    """Mark a function that changes the world. A replay notes the call, and gets None from it."""

    @wraps(function)
    def guarded(*arguments: P.args, **named: P.kwargs) -> T | None:
        if _Blocking.attempts is None:
            return function(*arguments, **named)
        shown = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in named.items())]
        _Blocking.attempts.append(f"{getattr(function, '__name__', 'effect')}({', '.join(shown)})")
        return None

    return guarded


@contextmanager
def effects_blocked() -> Iterator[list[str]]:
    """Block effects in every thread, and yield the list in which attempts are noted."""
    with _Blocking.lock:
        if not _Blocking.hook_installed:
            sys.addaudithook(_audit_hook)
            _Blocking.hook_installed = True
        before = _Blocking.attempts, sys.dont_write_bytecode
        attempts: list[str] = []
        # An import inside a node would write a .pyc file, which is no effect of the graph's.
        _Blocking.attempts, sys.dont_write_bytecode = attempts, True
        try:
            yield attempts
        finally:
            _Blocking.attempts, sys.dont_write_bytecode = before


def _audit_hook(event: str, arguments: tuple[Any, ...]) -> None:
    if _Blocking.attempts is None or event not in _TARGET or makes_socket_pair(sys._getframe(1)):
        return
    target = arguments[_TARGET[event]] if arguments else ""
    if event == "open":
        if isinstance(target, int) or target == os.devnull or not arguments[2] & _WRITING:
            return
        event = "open for writing"
    elif event == "sqlite3.connect" and target == ":memory:":
        return
    attempt = f"{event} {target}".strip()
    _Blocking.attempts.append(attempt)
    raise EffectBlocked(f"a replay may not do this: {attempt}")

"""Keeps a process off the network. It stops accidents; it is no sandbox."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# For each audited call, the position of the argument that says where it is aimed.
_TARGET = {
    "socket.bind": 1,
    "socket.connect": 1,
    "socket.sendmsg": 1,
    "socket.sendto": 1,
    "socket.getaddrinfo": 0,
    "socket.gethostbyaddr": 0,
    "socket.gethostbyname": 0,
    "socket.getnameinfo": 0,
}
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


class SocketBlocked(OSError):
    """An OSError, so that a library that probes for a network concludes that there is none."""


class _Guard:
    installed = False
    loopback_permits = 0


def block_sockets() -> None:
    """Refuse every bind, connection and name lookup for the rest of this process's life."""
    if not _Guard.installed:
        _Guard.installed = True
        sys.addaudithook(_refuse_sockets)


@contextmanager
def allow_loopback() -> Iterator[None]:
    """Let a test talk to a server that it started itself."""
    _Guard.loopback_permits += 1
    try:
        yield
    finally:
        _Guard.loopback_permits -= 1


def tracing_off() -> None:
    """Stop LangChain from reporting runs to LangSmith, whatever the shell has set."""
    for prefix in ("LANGSMITH", "LANGCHAIN"):
        os.environ[f"{prefix}_TRACING"] = os.environ[f"{prefix}_TRACING_V2"] = "false"


def makes_socket_pair(caller: FrameType) -> bool:
    """asyncio needs a socket pair, which Windows builds from a loopback connection."""
    return caller.f_globals.get("__name__") == "socket" and "socketpair" in caller.f_code.co_name


def _refuse_sockets(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _TARGET or makes_socket_pair(sys._getframe(1)):
        return
    target = arguments[_TARGET[event]]
    host = target[0] if isinstance(target, tuple) else target
    if not (_Guard.loopback_permits and host in _LOOPBACK):
        raise SocketBlocked(f"Handrail runs without a network, so {event} was blocked")

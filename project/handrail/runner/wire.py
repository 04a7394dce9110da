"""The messages between a command and its worker: each is a header, and then a body.

A worker reads the headers, and only passes the bodies on. It keeps each in a `Parcel`, and never in
a Python object, whose bytes would stay in memory for the next learner's fork to find.
"""

import json
import mmap
import os
import struct
from typing import IO, NamedTuple, Self

from handrail.runner.tasks import Task, encode_task
from handrail.runner.verdict import Verdict, read_verdict

# Follows a reply, if the worker will take another task.
READY = b"\n"

# Of a fixed size, so that a worker can read it and stop.
_REQUEST = struct.Struct("!Id?32s")


class Request(NamedTuple):
    """What a worker knows of a task. `size` is that of the encoded task, which follows."""

    size: int
    seconds: float
    needs_langchain: bool
    seal: str


class Parcel:
    """Bytes in pages of their own, which go back to the kernel when the parcel is closed."""

    def __init__(self, capacity: int) -> None:
        self.pages = mmap.mmap(-1, capacity, access=mmap.ACCESS_COPY)
        self.size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pages.close()

    @property
    def full(self) -> bool:
        return self.size == len(self.pages)

    def read_some(self, descriptor: int) -> bool:
        """Add what a pipe holds, as far as it fits. Returns False at the pipe's end."""
        count = os.readv(descriptor, [memoryview(self.pages)[self.size :]])
        self.size += count
        return count > 0

    def fill(self, descriptor: int) -> None:
        while not self.full:
            if not self.read_some(descriptor):
                raise EOFError("the command has gone")

    def send(self, descriptor: int) -> None:
        sent = 0
        while sent < self.size:
            sent += os.write(descriptor, memoryview(self.pages)[sent : self.size])


def encode_request(task: Task, seal: str) -> bytes:
    body, seconds = encode_task(task), task.limits.longest_wait
    return _REQUEST.pack(len(body), seconds, task.needs_langchain, seal.encode()) + body


def read_request(descriptor: int) -> Request:
    """Read a request's header, and none of its body. Raises EOFError if the command has gone."""
    with Parcel(_REQUEST.size) as header:
        header.fill(descriptor)
        size, seconds, needs_langchain, seal = _REQUEST.unpack(header.pages)
    return Request(size, seconds, needs_langchain, seal.decode())


def send_reply(descriptor: int, written: Parcel, seal: str, code: int | None) -> None:
    """Pass on what a child wrote. `code` is its exit code, or None if it took too long."""
    os.write(descriptor, f"\n{seal} {json.dumps([written.size, code])}\n".encode())
    written.send(descriptor)


def read_reply(task: Task, seal: str, replies: IO[bytes]) -> Verdict | None:
    """The verdict in a worker's next reply, or None if the worker ended before it was whole."""
    # Something that the worker imported may have printed first.
    for line in replies:
        if line.startswith(seal.encode()):
            size, code = json.loads(line[len(seal) :])
            written = replies.read(size)
            return read_verdict(task, seal, written, code) if len(written) == size else None
    return None

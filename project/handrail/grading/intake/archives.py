"""Reads folders and zips as one kind of tree.

Nothing is ever unpacked under a name that an archive chose: the few files that are wanted are read
into memory. So no entry can be written anywhere, and a link is only ever reported.
"""

import errno
import io
import os
import shutil
import stat
import struct
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import IO

MOST_INDEX_BYTES = 48 << 20
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    ValueError,
    LookupError,
    NotImplementedError,
    OverflowError,
)


class Unreadable(Exception):
    """A file or archive that cannot be used. The message names it, and says what to do."""


@dataclass(frozen=True)
class ZipLimits:
    """How much the zips of one submission, or of one download, may hold in total."""

    files: int
    gigabytes: int


SUBMISSION_LIMITS = ZipLimits(files=100_000, gigabytes=2)
DOWNLOAD_LIMITS = ZipLimits(files=200_000, gigabytes=100)


class NodeKind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()


@dataclass(frozen=True)
class FileNode:
    """A file or folder, on disk or in a zip.

    The kind `LINK` stands for all that is never opened: links, pipes, devices and paths with `..`.
    """

    name: str
    kind: NodeKind
    size: int = 0
    children: Callable[[], list["FileNode"]] = list
    open: Callable[[], IO[bytes]] = io.BytesIO

    @property
    def is_zip(self) -> bool:
        return self.kind is NodeKind.FILE and self.name.lower().endswith(".zip")

    def read(self, most: int) -> bytes:
        if self.kind is not NodeKind.FILE:
            raise Unreadable(
                f"{self.name} is a link, which is never followed. Send the file itself."
            )
        if self.size > most:
            raise Unreadable(f"{self.name} is larger than {most >> 20} MB. Send a smaller file.")
        with _as_unreadable(self.name), self.open() as file:
            return file.read(most)


@contextmanager
def _as_unreadable(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise Unreadable(f"{name} is damaged, or not a zip. Zip it and send it again.") from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            # No room for a copy is this machine's fault, and must not become a learner's 0.
            raise
        raise Unreadable(f"cannot read {name}: {error.strerror}. Copy it again.") from error


def node_at(path: Path, skip: Path) -> FileNode:
    """The tree at `path`, without `skip`: the grading folder may lie among the submissions."""

    def children() -> list[FileNode]:
        with _as_unreadable(name):
            return [node_at(each, skip) for each in sorted(path.iterdir()) if each != skip]

    name, status = _normal_name(path.name), os.lstat(path)
    if stat.S_ISDIR(status.st_mode):
        return FileNode(name, NodeKind.FOLDER, children=children)
    if stat.S_ISREG(status.st_mode):
        return FileNode(name, NodeKind.FILE, status.st_size, open=lambda: path.open("rb"))
    return FileNode(name, NodeKind.LINK)


@dataclass
class Unzipper:
    """Opens zips within one set of limits, and keeps them open until `stack` closes."""

    limits: ZipLimits
    stack: ExitStack
    _files: int = field(default=0, init=False)
    _bytes: int = field(default=0, init=False)

    def entries(self, node: FileNode) -> list[FileNode]:
        """What a folder or a zip holds. Raises Unreadable."""
        if not node.is_zip:
            return node.children()
        self._count(node, 0, node.size)
        with _as_unreadable(node.name):
            file = self.stack.enter_context(node.open())
            if isinstance(file, zipfile.ZipExtFile):
                # Seeking backwards in a zip's member would inflate it again from its start.
                copy = self.stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                shutil.copyfileobj(file, copy)
                file = copy
            archive = zipfile.ZipFile(_LimitedReader(file, self._too_many(node)))
        members = archive.infolist()
        self._count(node, len(members), sum(member.file_size for member in members) - node.size)
        return _zip_entries(archive, [(_parts(each.filename), each) for each in members], 0)

    def _count(self, node: FileNode, files: int, size: int) -> None:
        self._files, self._bytes = self._files + files, self._bytes + size
        if self._files > self.limits.files:
            raise self._too_many(node)
        if self._bytes > self.limits.gigabytes << 30:
            limit = f"{self.limits.gigabytes} GB"
            raise Unreadable(f"{node.name} unpacks to more than {limit}. Send only the work.")

    def _too_many(self, node: FileNode) -> Unreadable:
        limit = f"{self.limits.files:,}"
        return Unreadable(f"{node.name} holds more than {limit} files. Send only the work.")


class _LimitedReader:
    """Refuses a huge read: zipfile loads a whole index before its entries can be counted."""

    def __init__(self, file: IO[bytes], refusal: Unreadable) -> None:
        self._file, self._refusal = file, refusal
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1, /) -> bytes:
        if size > MOST_INDEX_BYTES:
            raise self._refusal
        return self._file.read(size)


_Members = list[tuple[list[str], zipfile.ZipInfo]]


def _zip_entries(archive: zipfile.ZipFile, members: _Members, depth: int) -> list[FileNode]:
    nodes = []
    folders: dict[str, _Members] = {}
    for parts, member in members:
        if ".." in parts or (len(parts) == depth + 1 and stat.S_ISLNK(member.external_attr >> 16)):
            nodes.append(FileNode("/".join(parts[depth:]), NodeKind.LINK))
        elif len(parts) > depth + 1:
            folders.setdefault(parts[depth], []).append((parts, member))
        elif len(parts) > depth and not member.filename.endswith(("/", "\\")):
            opener = partial(_open_member, archive, member)
            nodes.append(FileNode(parts[depth], NodeKind.FILE, member.file_size, open=opener))
        elif len(parts) > depth:
            folders.setdefault(parts[depth], [])
    for name, below in folders.items():
        children = partial(_zip_entries, archive, below, depth + 1)
        nodes.append(FileNode(name, NodeKind.FOLDER, children=children))
    return sorted(nodes, key=lambda node: node.name)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise Unreadable(f"{member.filename} has a password. Zip it without one.")
    # Only these two can be inflated a little at a time, whatever size the entry claims.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(f"{member.filename} is compressed in an unusual way. Use a plain zip.")
    return archive.open(member)


def _parts(path: str) -> list[str]:
    return [
        part for part in _normal_name(path).replace("\\", "/").split("/") if part not in ("", ".")
    ]


def _normal_name(name: str) -> str:
    """A name as valid NFC text. macOS splits accents, and Linux allows any bytes."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())

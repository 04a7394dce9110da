"""A process group that ends with its `with` block, or with the launcher, however that dies."""

import os
import signal
import subprocess
from contextlib import suppress
from typing import Self

# SIGKILL runs no `finally`, but it does close the launcher's end of this shell's input.
_WATCH = """\
trap '' HUP INT TERM TTIN TTOU
while read -r group; do others="$others -$group"; done
kill -s KILL -- $others 0
"""


class Group:
    """`id` is for Popen's `process_group`.

    A watching shell leads the group, so the id cannot pass to a stranger while we hold it. The
    shell shares the lab's lock, so no new launch begins beside the workers of a dead one.
    """

    def __init__(self, lock: int) -> None:
        self._watcher = subprocess.Popen(
            ["/bin/sh", "-c", _WATCH],
            bufsize=0,
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,
            pass_fds=[lock],
        )
        self.id = self._watcher.pid
        self._groups = [self.id]

    def follow(self, pid: int) -> None:
        """Some commands, `timeout` among them, leave at once to lead a group of their own."""
        self._groups.append(pid)
        assert self._watcher.stdin is not None
        with suppress(BrokenPipeError):
            self._watcher.stdin.write(b"%d\n" % pid)

    def end(self) -> None:
        while self._groups:
            # macOS refuses a signal to a group in which all have died.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._groups.pop(), signal.SIGKILL)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()
        self._watcher.communicate()

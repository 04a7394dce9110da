"""One worker call: run the command, end its whole process group, then write its exit line."""

import re
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from handrail.files import write_atomically
from handrail.labs.walls.git import environment
from handrail.labs.walls.launcher.groups import Group
from handrail.labs.walls.layout import Run
from handrail.runner.interpreter import boot_command

GLANCE = 0.1
LARGEST_LOG = 64 << 20
CANNOT_START = "127"


def call_worker(
    run: Run,
    folder: Path,
    words: list[str],
    *,
    seconds: float,
    lock: int,
    watch: Callable[[bool], None],
) -> str:
    """Gives the exit line. `watch(it_printed)` is called while the worker runs, and may raise.

    The line has a file of its own, so nothing that a worker prints can pass for it.
    """
    for name in ("task.md", "result.md", "status.json"):
        # An attempt that was killed must not answer for this one.
        (folder / name).unlink(missing_ok=True)
    told = {"WALLS_FOLDER": str(folder), "WALLS_RUN": run.id}
    log = folder / "output.log"
    with Group(lock) as group, log.open("wb") as output:
        try:
            with (folder / "prompt.md").open("rb") as prompt:
                worker = subprocess.Popen(
                    _filled_in(words, folder),
                    cwd=run.lab.repo.folder,
                    env=environment(run.lab.folder) | told,
                    stdin=prompt,
                    stdout=output,
                    stderr=output,
                    process_group=group.id,
                )
        except OSError as error:
            output.write(f"cannot start {words[0]}: {error.strerror}\n".encode())
            code = CANNOT_START
        else:
            try:
                group.follow(worker.pid)
                code = _wait(worker, output.tell, time.monotonic() + seconds, watch)
            finally:
                group.end()
                worker.wait()
    write_atomically(folder / "exit", f"exit={code}\n".encode())
    return f"exit={code}"


def _wait(
    worker: subprocess.Popen[bytes],
    printed: Callable[[], int],
    deadline: float,
    watch: Callable[[bool], None],
) -> str:
    seen = 0
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return str(worker.wait(GLANCE))
        before, seen = seen, printed()
        if seen > LARGEST_LOG:
            return "flood"
        watch(seen > before)
    return "timeout"


def _filled_in(words: list[str], folder: Path) -> list[str]:
    scripted = boot_command(sys.executable, "handrail.labs.walls.scripted.workers", bare=True)
    values = {"{prompt}": str(folder / "prompt.md"), "{folder}": str(folder)}
    filled = [re.sub(r"\{prompt\}|\{folder\}", lambda name: values[name[0]], w) for w in words]
    return scripted + filled[1:] if words[0] == "{scripted}" else filled

"""Real processes at a small price: a fork of this one has LangGraph imported already."""

import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from handrail.labs.walls.graph.main import main as run_graph
from handrail.labs.walls.launcher.groups import Group
from handrail.labs.walls.layout import Run


def fork(program: Callable[[], object]) -> int:
    sys.stdout.flush()
    if pid := os.fork():
        return pid
    try:
        program()
        os._exit(0)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


@contextmanager
def forked_graph(run: Run, group: Group) -> Iterator[tuple[int, int]]:
    (hear, speak), (listen, reply) = os.pipe(), os.pipe()

    def graph() -> None:
        os.setpgid(0, group.id)
        os.dup2(listen, 0)
        os.dup2(speak, 1)
        # As exec would. Holding the watcher's pipe, the graph would outlive its launcher.
        os.closerange(3, 256)
        run_graph([str(run.lab.folder), run.id])

    pid = fork(graph)
    os.setpgid(pid, group.id)
    os.close(speak)
    os.close(listen)
    try:
        yield hear, reply
    finally:
        group.end()
        os.waitpid(pid, 0)
        os.close(hear)
        os.close(reply)

"""Runs the graph as a process, and serves its requests for workers until it ends or is ended."""

import json
import os
import select
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Any

from handrail.labs.walls.git import environment
from handrail.labs.walls.launcher.groups import Group
from handrail.labs.walls.launcher.meter import CapReached, Meter
from handrail.labs.walls.launcher.workers import GLANCE, call_worker
from handrail.labs.walls.layout import Role, Run
from handrail.labs.walls.messages import Ending, State
from handrail.labs.walls.settings import Settings
from handrail.runner.interpreter import boot_command

GRAPH = "handrail.labs.walls.graph.main"

# Starts a run's graph in a process group, and gives descriptors to listen to and to reply on.
StartGraph = Callable[[Run, Group], AbstractContextManager[tuple[int, int]]]


def graph_in(python: str) -> StartGraph:
    return graph_program(boot_command(python, GRAPH))


def graph_program(command: list[str]) -> StartGraph:
    """Any program can be the graph, if it keeps to messages.py."""

    @contextmanager
    def start(run: Run, group: Group) -> Iterator[tuple[int, int]]:
        with (
            (run.folder / "graph.log").open("ab") as log,
            subprocess.Popen(
                [*command, str(run.lab.folder), run.id],
                cwd=run.folder,
                env=environment(run.lab.folder),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                process_group=group.id,
            ) as graph,
        ):
            assert graph.stdout is not None and graph.stdin is not None
            try:
                yield graph.stdout.fileno(), graph.stdin.fileno()
            finally:
                group.end()

    return start


class _GraphDied(Exception):
    pass


class Supervisor:
    def __init__(
        self, run: Run, settings: Settings, lock: int, tell: Callable[[str], None]
    ) -> None:
        self._run = run
        self._settings = settings
        self._lock = lock
        self._tell = tell
        self._heard = b""

    def supervise(self, start_graph: StartGraph) -> Ending:
        try:
            with (
                closing(Meter(self._run, self._settings.caps)) as self._meter,
                Group(self._lock) as group,
                start_graph(self._run, group) as (self._from_graph, self._to_graph),
            ):
                return self._serve()
        except CapReached as cap:
            return Ending(State.STOPPED, str(cap))
        except _GraphDied:
            log = f"runs/{self._run.id}/graph.log"
            return Ending(State.DEAD, f"the graph was killed or crashed; any error is in {log}")

    def _serve(self) -> Ending:
        while True:
            match self._next_message():
                case {"say": str(text)}:
                    self._tell(text)
                case {"call": Role.ARCHITECT | Role.ENGINEER as role, "loop": int(loop)}:
                    self._call(Role(role), loop)
                    with suppress(BrokenPipeError):
                        os.write(self._to_graph, b"\n")
                case {
                    "end": State.COMPLETE | State.STOPPED | State.PAUSED as state,
                    "reason": str(reason),
                    "question": str(question),
                }:
                    return Ending(State(state), reason, question)

    def _call(self, role: Role, loop: int) -> None:
        doing = f"the {role} is working on loop {loop}"

        def watch(it_printed: bool) -> None:
            if it_printed:
                self._meter.sign_of_life(doing)
            self._listen(0)

        self._meter.sign_of_life(doing)
        self._meter.pay_for_call(loop)
        exit_line = call_worker(
            self._run,
            self._run.call(loop, role),
            self._settings.workers[role],
            seconds=self._settings.caps.worker_seconds,
            lock=self._lock,
            watch=watch,
        )
        self._meter.sign_of_life("the graph is deciding")
        self._tell(f"loop {loop}  {role:<12} {exit_line}")

    def _next_message(self) -> Any:
        while b"\n" not in self._heard:
            self._listen(GLANCE)
        line, _, self._heard = self._heard.partition(b"\n")
        try:
            return json.loads(line)
        except ValueError:
            # A stray print is no message, and no reason to lose a run.
            return None

    def _listen(self, seconds: float) -> None:
        self._meter.beat()
        if select.select([self._from_graph], [], [], seconds)[0]:
            more = os.read(self._from_graph, 1 << 16)
            if not more:
                raise _GraphDied
            self._heard += more

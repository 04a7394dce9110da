"""Simulates a crash of the review desk at every write. kill_desk.py compares real kills with this.

Both share what is defined here: the situations that are crashed, the names of the crash points,
the recovery afterwards, and the promises that must hold at the end.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver

from handrail.engine import (
    FINAL,
    QUESTION,
    REVIEWER,
    Budget,
    Engine,
    Event,
    Job,
    ManualClock,
    Phase,
    Planner,
    Store,
    always_lookup,
    lookup,
    museum_planner,
)
from handrail.explore import World, explore
from handrail.labs.desk import Desk

RUN = "run-1"
NO_CRASH = "nowhere"
# LangGraph saves a resume value under this task id.
_NO_TASK = "00000000-0000-0000-0000-000000000000"
_NOT_DAMAGED = "the desk gave up on checkpoints that nothing had damaged"


def ask(desk: Desk) -> object:
    return desk.ask(QUESTION, RUN)


def _approve_too_late(desk: Desk) -> object:
    desk.engine.clock = ManualClock(99)
    return desk.decide(RUN, 1, REVIEWER, True)


@dataclass(frozen=True)
class DeskSituation:
    """A step to be crashed. Unless that step is the ask, an ask comes first and is left alone."""

    step: Callable[[Desk], object]
    planner: Planner = museum_planner
    budget: Budget = field(default_factory=Budget)

    def engine_options(self, count: Callable[[str], object]) -> dict[str, Any]:
        """The Engine's arguments. `count` gets "P" for each planner call, "T" for each lookup."""

        def planner(job: Job) -> object:
            count("P")
            return self.planner(job)

        def tool(topic: str) -> str:
            count("T")
            return lookup(topic)

        return {
            "planner": planner,
            "tools": {"lookup": tool},
            "budget": self.budget,
            # The clock stands still, so that a real run and a simulated one can be equal in full.
            "clock": ManualClock(5),
        }


SITUATIONS = {
    "ask": DeskSituation(ask),
    "ask, with a planner that never stops": DeskSituation(ask, always_lookup, Budget(tool_calls=2)),
    "ask, with no budget to spare": DeskSituation(
        ask, budget=Budget(planner_steps=2, tool_calls=1)
    ),
    "revise": DeskSituation(lambda desk: desk.revise(RUN, "Please ask at the front desk.")),
    "approve": DeskSituation(lambda desk: desk.decide(RUN, 1, REVIEWER, True)),
    "reject": DeskSituation(lambda desk: desk.decide(RUN, 1, REVIEWER, False)),
    "approve a stale revision": DeskSituation(lambda desk: desk.decide(RUN, 0, REVIEWER, True)),
    "approve too late": DeskSituation(_approve_too_late),
}


@dataclass(frozen=True)
class CrashResult:
    """The job that a crash left, if any, and the job, events and calls once the run is over."""

    job_left: Job | None
    job: Job
    events: tuple[str, ...]
    calls: str


@dataclass(frozen=True)
class Aftermath:
    """How many checkpoints a crash left, and what came of it."""

    checkpoints: int
    result: CrashResult


def recover(desk: Desk) -> None:
    """Do what a person does after a crash: resume, or ask again if nothing was saved; approve."""
    job = (desk.resume(RUN) if desk.engine.store.load(RUN) else desk.ask(QUESTION, RUN)).job
    if job.phase is Phase.REVIEW:
        desk.decide(RUN, job.revision, REVIEWER, True)


def recover_and_observe(desk: Desk, read_calls: Callable[[], str]) -> Aftermath:
    """Note what a crash left, recover the run, and note how it ended."""
    job_left = desk.engine.store.load(RUN)
    with desk.checkpoints.saver() as saver:
        checkpoints = len(list(saver.list(None)))
    recover(desk)
    events = tuple(event.kind for event in desk.engine.history(RUN))
    result = CrashResult(job_left, desk.engine.load(RUN), events, read_calls())
    return Aftermath(checkpoints, result)


def broken_promises(situation: DeskSituation, result: CrashResult) -> list[str]:
    """Name each of the desk's promises that a crash and its recovery broke."""
    job, left = result.job, result.job_left
    receipts = result.events.count("finalized")
    promises = {
        "a run was lost": left is not None or situation.step is ask,
        "a run was started twice": result.events.count("started") == 1,
        "a run could not be finished": job.phase in FINAL,
        "a saved decision was lost": left is None or left.decision in (None, job.decision),
        "the planner's budget was exceeded": (
            result.calls.count("P") <= job.planner_steps <= job.budget.planner_steps
        ),
        "the tool's budget was exceeded": (
            result.calls.count("T") <= job.tool_calls <= job.budget.tool_calls
        ),
        "a receipt was doubled or lost": (
            receipts == (job.receipt is not None) == (job.phase is Phase.FINALIZED)
        ),
    }
    return [broken for broken, kept in promises.items() if not kept]


class WriteBoundaries:
    """Wraps both stores of a desk, and calls `crash_point` before and after every write.

    The simulated run and the real one both use it, so a name means the same moment in each.
    `writing` names the write that is under way.
    """

    kept_as: Path | None = None

    def __init__(self, desk: Desk, crash_point: Callable[[str], None]) -> None:
        self.writing: str | None = None
        self._crash_point = crash_point
        self._checkpoints = desk.checkpoints
        self._answer_saved = threading.Event()
        self._answer_saved.set()
        self._reads = 0
        desk.checkpoints = self
        for name in ("commit", "note"):
            vars(desk.engine.store)[name] = self._engine_write(getattr(desk.engine.store, name))

    def set_aside(self) -> None:
        raise AssertionError(_NOT_DAMAGED)

    @contextmanager
    def saver(self) -> Iterator[Any]:
        with self._checkpoints.saver() as saver:
            get_tuple, put, put_writes = saver.get_tuple, saver.put, saver.put_writes

            def read(config: object) -> Any:
                # A step invokes the graph twice only when the second time carries an answer.
                self._reads += 1
                if self._reads == 2:
                    self._answer_saved.clear()
                return get_tuple(config)

            def write(config: object, writes: object, task: str, task_path: str = "") -> None:
                what = "the graph saves " + (
                    "the answer" if task == _NO_TASK else "a node's result"
                )
                try:
                    self._write(what, put_writes, config, writes, task, task_path)
                finally:
                    self._answer_saved.set()

            saver.get_tuple, saver.put_writes = read, write
            saver.put = lambda *given: self._write("the graph saves a checkpoint", put, *given)
            yield saver

    def _engine_write(self, write: Callable[[Job, Event], bool]) -> Callable[[Job, Event], Any]:
        def watched(job: Job, event: Event) -> Any:
            # LangGraph saves an answer from another thread, racing the node that receives it.
            # Here that write always goes first, or the boundaries would not repeat.
            if not self._answer_saved.wait(60):
                raise AssertionError("LangGraph never saved the answer")
            return self._write(f"the Engine saves {event.kind}", write, job, event)

        return watched

    def _write(self, what: str, write: Callable[..., object], *arguments: object) -> Any:
        self._crash_point(f"before {what}")
        self.writing = what
        result = write(*arguments)
        self.writing = None
        self._crash_point(f"after {what}")
        return result


class _CheckpointsInRam:
    kept_as: Path | None = None

    def __init__(self) -> None:
        self._saver = InMemorySaver()

    @contextmanager
    def saver(self) -> Iterator[InMemorySaver]:
        # The copy shares the data, and keeps one process's wrapped methods from the next.
        yield copy(self._saver)

    def set_aside(self) -> None:
        raise AssertionError(_NOT_DAMAGED)


def simulate(situation: DeskSituation) -> dict[str, Aftermath]:
    """Crash once at each boundary, in RAM. Returns each aftermath by boundary, in their order."""
    found: dict[str, Aftermath] = {}

    def scenario(world: World) -> None:
        calls: list[str] = []
        checkpoints = _CheckpointsInRam()
        with Store() as store:

            def new_desk() -> Desk:
                options = situation.engine_options(calls.append)
                return Desk(Engine(store=copy(store), **options), checkpoints)

            if situation.step is not ask:
                ask(new_desk())
            with world.process() as process:
                desk = new_desk()
                WriteBoundaries(desk, process.crash_point)
                situation.step(desk)
            where = world.choices[-1].name.removeprefix("crash ") if process.crashed else NO_CRASH
            found[where] = recover_and_observe(new_desk(), lambda: "".join(calls))

    explore(scenario, faults=1).assert_passed()
    return found

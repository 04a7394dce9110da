"""Runs one schedule on a graph and on the hand-written driver, and finds where they differ.

First the graph runs with no rule to stop it, and a Trace records its steps and all that happened
around it. Then `drive` runs on an Engine of its own, and the same things happen around it.

The runner uses this file as it uses checks.py. The result comes back as the last steps of the
story, under the actors `both`, `graph` and `driver`.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NoReturn

from handrail.conformance.checks import DEFINES, FAULTS, RULES, run_scenario
from handrail.conformance.harness import GraphHarness, GraphSource, ReviewRequest
from handrail.conformance.referee import CRASH_POINTS, NodeRun, Referee
from handrail.conformance.rules import NODES
from handrail.conformance.watched import WatchedEngine, WatchedStore
from handrail.engine import (
    FINAL,
    QUESTION,
    Budget,
    Engine,
    Event,
    Job,
    ManualClock,
    Phase,
    Planner,
    Refused,
    drive,
)
from handrail.explore import World
from handrail.explore.tracebacks import describe

__all__ = ["DEFINES", "FAULTS", "RULES", "Difference", "first_difference", "scenario"]

MOST_STEPS = 600


@dataclass(frozen=True)
class Difference:
    """The steps that the graph and the driver both took, and the next step of each."""

    shared: list[str]
    graph: str
    driver: str


def scenario(world: World, code: GraphSource) -> None:
    if difference := first_difference(world, code):
        for step in difference.shared:
            world.note("both", step)
        world.note("graph", difference.graph)
        world.note("driver", difference.driver)


def first_difference(world: World, code: GraphSource) -> Difference | None:
    """Run the world's schedule on both. None if they take the same steps."""
    harness = _TracingHarness(world, code)
    with suppress(_TraceEnds):
        run_scenario(harness)
    # The steps that follow are no longer about that store.
    world.show_state(str)
    shared: list[str] = []
    for trace in harness.referee.traces:
        driver_steps = _DriverReplay(trace).run()
        for graph, driver in zip_longest(trace.steps, driver_steps, fillvalue="goes no further"):
            if graph != driver:
                return Difference(shared, graph, driver)
            shared.append(graph)
    return None


@dataclass(frozen=True)
class ClockTick:
    now: int


@dataclass(frozen=True)
class OutsideWrite:
    """A write to the job by someone other than the graph."""

    job: Job
    event: Event


@dataclass(frozen=True)
class AnswerSent:
    value: object


@dataclass(frozen=True)
class EngineFailure:
    """The next call of an Engine method raises."""

    method: str


class ProcessRestart:
    """The process died. An answer that was already sent may still reach the next one."""


class AnswerLost:
    """The caller began again, so no earlier answer is on its way."""


OutsideEvent = ClockTick | OutsideWrite | AnswerSent | EngineFailure | ProcessRestart | AnswerLost


@dataclass
class Trace:
    """The steps of one run. `after[n]` is what happened outside once `n` steps had been taken."""

    run_id: str
    planner: Planner
    budget: Budget
    steps: list[str] = field(default_factory=list)
    after: dict[int, list[OutsideEvent]] = field(default_factory=lambda: defaultdict(list))

    def add(self, outside_event: OutsideEvent) -> None:
        self.after[len(self.steps)].append(outside_event)


# The graph's steps and the driver's are both described by these, so equal steps compare equal.


_PASSES_ERROR_ON = "lets the Engine's error reach the caller"


def _asks(request: object) -> str:
    return f"asks for a decision, showing {_sorted(request)!r}"


def _hands_over(decision: object) -> str:
    return f"gives Engine.review {_sorted(decision)!r}"


def _is_refused(refusal: Refused) -> str:
    return f"is refused ({refusal.reason})"


def _ends(job: Job) -> str:
    return f"ends, with the job {job.phase}"


def _sorted(value: object) -> object:
    return dict(sorted(value.items(), key=repr)) if isinstance(value, dict) else value


class _TraceEnds(BaseException):
    """The graph has done something after which the caller has no way to go on."""


class _Tracer(Referee):
    """Records a run without judging it. It offers a Referee's crashes, so the schedules match."""

    def __init__(self, world: World, engine: Engine, run_id: str) -> None:
        super().__init__(world, engine, run_id)
        self.traces: list[Trace] = []
        self.crashed_since_asking = False

    def node_starts(self, node: str) -> None:
        if node in NODES:
            self.invocation.node_run = NodeRun(node, self.job)

    def node_ends(self, node: str, pauses: list[object]) -> None:
        if not pauses:
            return
        trace, step = self.traces[-1], _asks(pauses[0])
        if self.crashed_since_asking:
            trace.add(AnswerLost())
        # Asking again because of a crash is no new step; asking again for any other reason is.
        if not self.crashed_since_asking or trace.steps[-1:] != [step]:
            self._step(step)
        self.crashed_since_asking = False
        waiting = self.job.phase is Phase.REVIEW
        self.invocation.request = self.engine.review_request(self.run_id) if waiting else None
        if self.invocation.request is None or pauses[0] != self.invocation.request:
            raise _TraceEnds

    def graph_returns(self) -> None:
        if self.invocation.request is None:
            self._step(_ends(self.job))
            if self.job.phase is Phase.REVIEW:
                raise _TraceEnds

    def graph_raises(self, error: Exception) -> NoReturn:
        self._step(f"raises {describe(error)}")
        raise _TraceEnds

    def before_call(self, method: str, *arguments: object) -> None:
        self.world.ensure_alive()
        if method == "review":
            self._step(_hands_over(arguments[1]))
        if self.invocation.node_run is not None and self.invocation.node_run.node == method:
            self.invocation.node_run.called = True

    def after_write(self, event: Event) -> None:
        self._step(event.detail)
        if event.kind in CRASH_POINTS:
            self.offer_crash(CRASH_POINTS[event.kind])

    def after_refusal(self, refusal: Refused) -> None:
        self._step(_is_refused(refusal))

    def engine_fails(self, method: str, error: Exception) -> None:
        self.invocation.engine_error = describe(error)
        self.traces[-1].add(EngineFailure(method))

    def error_reaches_caller(self) -> None:
        self._step(_PASSES_ERROR_ON)

    def on_internal_access(self, attribute: str) -> None:
        self._step(f"uses engine.{attribute}")
        raise _TraceEnds

    def _step(self, step: str) -> None:
        self.world.ensure_alive()
        trace = self.traces[-1]
        trace.add(ClockTick(self.engine.clock.now()))
        trace.steps.append(step)
        if len(trace.steps) >= MOST_STEPS:
            raise _TraceEnds


class _TracingStore(WatchedStore):
    """A store that also reports the writes that the graph did not make."""

    on_other_write: Callable[[OutsideWrite], None]

    def commit(self, job: Job, event: Event) -> bool:
        if self.on_commit is None and job.version > 1:
            self.on_other_write(OutsideWrite(job, event))
        return super().commit(job, event)


class _TracingHarness(GraphHarness):
    """A harness that adds what the caller does to the trace."""

    referee: _Tracer

    def __init__(self, world: World, code: GraphSource) -> None:
        store = _TracingStore()
        store.on_other_write = self._record
        super().__init__(world, code, store, _Tracer)

    def begin(self, run_id: str) -> None:
        self.referee.traces.append(Trace(run_id, self.engine.planner, self.engine.budget))
        super().begin(run_id)

    def begin_recovery(self) -> None:
        self.referee.crashed_since_asking = True
        self._record(ProcessRestart())
        super().begin_recovery()

    def send_input(self) -> ReviewRequest | None:
        self._record(AnswerLost())
        return super().send_input()

    def send_answer(self, answer: object) -> ReviewRequest | None:
        self._record(AnswerSent(answer))
        # If the graph asks again after this answer, an earlier crash is not the reason.
        self.referee.crashed_since_asking = False
        return super().send_answer(answer)

    def _record(self, outside_event: OutsideEvent) -> None:
        self.referee.traces[-1].add(outside_event)


class _DriverCrashed(BaseException):
    """The driver's process ends, and a new one calls `drive` again."""


class _Diverged(BaseException):
    """Past the first difference, the trace says nothing of what the driver would meet."""


class _DriverReplay:
    """Runs the hand-written driver among the outside events of a trace."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._store = store = WatchedStore()
        self._clock = ManualClock(5)
        self._engine = Engine(trace.planner, store=store, budget=trace.budget, clock=self._clock)
        self._steps: list[str] = []
        self._answer: AnswerSent | None = None
        self._failing: str | None = None

    def run(self) -> list[str]:
        """Return the driver's steps, up to its end or the first that the graph did not take."""
        watched = WatchedEngine(self._engine, self._store, self)
        self._engine.start(self._trace.run_id, QUESTION)
        self._replay_events()
        with suppress(_Diverged):
            while True:
                with suppress(_DriverCrashed):
                    # After a refusal `drive` returns, and its caller calls it again.
                    job = drive(watched, self._trace.run_id, self._decide)
                    if job.phase in FINAL:
                        return [*self._steps, _ends(job)]
        return self._steps

    def before_call(self, method: str, *arguments: object) -> None:
        if method == "review":
            self._answer = None
            self._step(_hands_over(arguments[1]))
        if method == self._failing:
            # `drive` catches only Refused, so any other error ends it as a crash does.
            self._failing = None
            self._step(_PASSES_ERROR_ON)
            raise _DriverCrashed

    def after_write(self, event: Event) -> None:
        if self._step(event.detail):
            raise _DriverCrashed

    def after_refusal(self, refusal: Refused) -> None:
        self._step(_is_refused(refusal))

    def on_internal_access(self, attribute: str) -> None:
        raise AssertionError(f"drive uses engine.{attribute}")

    def _decide(self, request: dict[str, Any]) -> object:
        if self._answer is None and self._step(_asks(request)):
            raise _DriverCrashed
        if self._answer is None:
            raise _Diverged
        return self._answer.value

    def _step(self, step: str) -> bool:
        self._steps.append(step)
        if self._steps != self._trace.steps[: len(self._steps)]:
            raise _Diverged
        return self._replay_events()

    def _replay_events(self) -> bool:
        """Repeat what happened around the graph at this point. True if its process died."""
        died = False
        for outside_event in self._trace.after[len(self._steps)]:
            match outside_event:
                case ClockTick(now):
                    self._clock.tick = now
                case OutsideWrite(job, event):
                    # This bypasses the watcher, because the write is not one of the driver's steps.
                    self._store.writes.append((job, event))
                case AnswerSent():
                    self._answer = outside_event
                case EngineFailure(method):
                    self._failing = method
                case AnswerLost():
                    self._answer = None
                case ProcessRestart():
                    died = True
        return died

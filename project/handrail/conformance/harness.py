"""Runs a graph under test on a real Engine, and reports what it does to the referee."""

from collections.abc import Callable, Mapping
from contextlib import closing
from copy import copy, deepcopy
from types import SimpleNamespace
from typing import Any, NoReturn, Protocol, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.types import Command

from handrail.conformance import rules
from handrail.conformance.durable import DurableState, copy_of
from handrail.conformance.referee import Invocation, Referee
from handrail.conformance.watched import WatchedEngine, WatchedStore
from handrail.engine import QUESTION, Budget, Engine, ManualClock, Phase, Planner, decision_for
from handrail.explore import Lane, World
from handrail.testing.thread import GraphDriver, repeatable_config

BuildGraph = Callable[[Any, Any], object]
ReviewRequest = dict[str, Any]

T = TypeVar("T")


class GraphSource(Protocol):
    """The code under test."""

    def load(self) -> Any:
        """A fresh module that has a `build_graph`."""


class ProcessCrashed(Exception):
    """The process that held the graph has died."""


class EngineFailed(Exception):
    """The Engine raised an error that is no refusal, and the graph let it through."""


class _ForwardingWatcher:
    """An EngineWatcher that passes each report on to the harness's current referee."""

    def __init__(self, harness: "GraphHarness") -> None:
        self._harness = harness

    def __getattr__(self, report: str) -> Any:
        return getattr(self._harness.referee, report)

    def before_call(self, method: str, *arguments: object) -> None:
        self._harness.referee.before_call(method, *arguments)
        if action := self._harness.before_calls.pop(method, None):
            action()
            self._harness.world.update_state()


class _WrongEngineReferee(Referee):
    """Watches an Engine that was given to another graph, and fails any call to it."""

    def before_call(self, method: str, *arguments: object) -> NoReturn:
        what = f"the graph calls {method} on an Engine that was given to another graph"
        self.world.fail(rules.SHAPE, what)


class GraphHarness:
    """An Engine and checkpoints that outlive a crash, and the graph that is built on them.

    Each `send_` method invokes the graph once. It returns the review request if the graph paused
    and None if it ended, or raises ProcessCrashed or EngineFailed.
    """

    def __init__(
        self,
        world: World,
        code: GraphSource,
        store: WatchedStore | None = None,
        referee: type[Referee] = Referee,
    ) -> None:
        self.world = world
        self.clock = ManualClock(5)
        self.store = WatchedStore() if store is None else store
        self.engine = Engine(store=self.store, clock=self.clock)
        self.driver = GraphDriver(world, self._build)
        self.referee = referee(world, self.engine, "")
        self.referee.offer_crash = self._offer_crash
        self.no_more_faults = False
        self.next_run_id = "visit-1"
        # For each Engine method, what is to happen just before the graph's next call.
        self.before_calls: dict[str, Callable[[], object]] = {}
        # The crash points that were offered, by their position in the schedule.
        self.crash_points: dict[int, str] = {}
        self.code = code
        self._module: Any = None
        self._among_others = False
        self._undelivered: list[object] = []

    def pick(self, name: str, options: Mapping[str, T]) -> T:
        """Like `world.choose`, but always benign once `no_more_faults` is set."""
        if self.no_more_faults:
            return next(iter(options.values()))
        return self.world.choose(name, options)

    def durable_state(self) -> DurableState:
        """What would be left if the process crashed now."""
        return DurableState(
            tuple(self.store.writes),
            copy_of(self.driver.checkpoints),
            self.driver.config,
            self.engine.planner,
            self.clock.now(),
            tuple(self._undelivered),
            copy(self.referee.invocation.node_run),
        )

    def crash_with(self, state: DurableState, crash_point: str) -> None:
        """On a new harness, crash at the point that the schedule names, leaving this state."""
        self.store.writes = list(state.writes)
        job, _ = state.writes[-1]
        self.use_planner(state.planner, job.budget)
        self.driver.checkpoints, self.driver.config = copy_of(state.checkpoints), state.config
        self.clock.tick = state.tick
        self._undelivered = list(state.undelivered)
        self.referee.run_id = job.run_id
        self.referee.invocation.node_run = state.node_run
        with self.driver.process():
            self._offer_crash(crash_point)
        self.begin_recovery()

    def use_planner(self, planner: Planner, budget: Budget) -> None:
        """Set the planner and the budget of the jobs that are yet to begin."""
        self.engine.planner, self.engine.budget = planner, budget

    def before_next_call(self, method: str, action: Callable[[], object]) -> None:
        """Do something once the graph has called this method, and before the Engine acts."""
        self.before_calls[method] = action

    def fail_next_call(self, method: str, error: Exception) -> None:
        """Have the graph's next call of this method raise an error, and change nothing."""

        def fail() -> NoReturn:
            self.referee.engine_fails(method, error)
            raise error

        self.before_next_call(method, fail)

    def begin(self, run_id: str) -> None:
        """Start a job on the Engine, and direct later calls to a new thread for it."""
        self.referee.run_id = self.engine.start(run_id, QUESTION).run_id
        self.driver.config = _config_for(run_id)
        self.world.show_state(lambda: _summary(self.referee))

    def begin_recovery(self) -> None:
        """Judge what follows as a recovery. The graph lives on, with all that it has kept."""
        self.referee.recovering = True

    def restart(self) -> None:
        """Drop the graph, and with it the learner's module, and begin a recovery."""
        self.driver.restart()
        self.begin_recovery()

    def rebuild_among_others(self) -> None:
        """Have one module build a graph for another Engine before this run's, and one after."""
        self.driver.restart()
        self._among_others = True

    def run_another(self, run_id: str, answered: bool) -> None:
        """While this run waits, take another to its pause or its end, under its own referee."""
        waiting = self.referee, self.driver.config
        self._run_aside(run_id, answered)
        self.referee, self.driver.config = waiting
        self.world.note("", f"the answer for {self.referee.run_id} arrives", Lane.OUTSIDE)

    def run_on_another_engine(self) -> None:
        """Have the same module build a graph for another Engine, and run a job with this id."""
        other = GraphHarness(self.world, SimpleNamespace(load=lambda: self._module))
        other.use_planner(lambda job: {"draft": "We are closed.", "cites": []}, Budget())
        other.clock.advance(1)
        referee = self.referee
        self.referee = _WrongEngineReferee(self.world, self.engine, referee.run_id)
        other._run_aside(referee.run_id, answered=True)
        self.referee, other.referee = referee, self.referee
        self.world.note("", "the caller goes back to the first Engine's graph", Lane.OUTSIDE)

    def send_input(self) -> ReviewRequest | None:
        self._undelivered = []
        state = {"run_id": self.referee.run_id, "phase": "ACTIVE"}
        return self._invoke(state, Invocation(("plan",)))

    def send_none(self) -> ReviewRequest | None:
        # The checkpoint may hold an answer that the crash kept from the Engine, or from the graph.
        return self._invoke(None, Invocation(rules.NODES, list(self._undelivered)))

    def send_answer(self, answer: object) -> ReviewRequest | None:
        self._undelivered = [answer]
        waiting = self.referee.job.phase is Phase.REVIEW
        return self._invoke(
            Command(resume=deepcopy(answer)), Invocation(("review",), [answer], waiting)
        )

    def _run_aside(self, run_id: str, answered: bool) -> None:
        self.referee = Referee(self.world, self.engine, self.engine.start(run_id, QUESTION).run_id)
        self.referee.offer_crash = self._offer_crash
        self.driver.config = _config_for(run_id)
        request = self._invoke({"run_id": run_id, "phase": "ACTIVE"}, Invocation(("plan",)))
        if answered and request is not None:
            answer = decision_for(request)
            self._invoke(Command(resume=deepcopy(answer)), Invocation(("review",), [answer], True))

    def _invoke(self, message: object, invocation: Invocation) -> ReviewRequest | None:
        self.referee.invocation = invocation
        # What happens to the job between two invocations is told first, and done afterwards.
        self.world.update_state()
        with self.driver.process() as process:
            # An error in building the graph is not one for `graph_raises`.
            _ = self.driver.graph
            try:
                events = self.driver.stream(message, stream_mode=["tasks", "values"])
                with closing(events):
                    for mode, event in events:
                        self._observe(mode, event)
            except Exception as error:
                if invocation.engine_error is None:
                    self.referee.graph_raises(error)
                self.referee.error_reaches_caller()
                self.begin_recovery()
                raise EngineFailed from error
            self.referee.graph_returns()
        if process.crashed:
            self.begin_recovery()
            raise ProcessCrashed
        self._undelivered = []
        return invocation.request

    def _observe(self, mode: str, event: Any) -> None:
        self.world.ensure_alive()
        if mode == "values":
            self.referee.invocation.state = event
        elif "input" in event:
            self.referee.node_starts(event["name"])
            if event["name"] in rules.NODES:
                self._offer_crash(f"just before {event['name']} runs")
        elif event["error"] is None:
            self.referee.node_ends(event["name"], [pause["value"] for pause in event["interrupts"]])

    def _offer_crash(self, name: str) -> None:
        if not self.no_more_faults:
            self.crash_points[len(self.world.choices)] = name
            self.world.crash_point(name)

    def _build(self, saver: InMemorySaver) -> object:
        engine = WatchedEngine(self.engine, self.store, _ForwardingWatcher(self))
        with self.world.blame(rules.SHAPE):
            self._module = self.code.load()
            build_graph = self._module.build_graph
            self._build_another(build_graph)
            graph = build_graph(engine, saver)
            self._build_another(build_graph)
        if not isinstance(graph, Pregel):
            self.world.fail(rules.SHAPE, f"build_graph returns {_kind(graph)}")
        missing = ", ".join(node for node in rules.NODES if node not in graph.nodes)
        self.world.require(rules.SHAPE, not missing, f"the graph has no node named {missing}")
        self.world.require(rules.SHAPE, graph.checkpointer, "the graph has no checkpointer")
        # A stream shows such a stop as it shows the end, so a story could not tell them apart.
        stops = graph.interrupt_before_nodes or graph.interrupt_after_nodes
        what = "interrupt_before or interrupt_after stops the graph with no request to show"
        self.world.require(rules.PAUSE, not stops, what)
        return graph

    def _build_another(self, build_graph: BuildGraph) -> None:
        if self._among_others:
            watcher = _WrongEngineReferee(self.world, self.engine, "")
            build_graph(WatchedEngine(self.engine, self.store, watcher), InMemorySaver())


def _config_for(run_id: str) -> RunnableConfig:
    # A thread id is the caller's to choose, so the graph must not take it for the run id.
    config = repeatable_config(f"thread-of-{run_id}")
    # The longest job takes over 50 steps, and a graph may add nodes of its own to each.
    config["recursion_limit"] = 256
    return config


def _kind(value: object) -> str:
    return "None" if value is None else f"a {type(value).__name__}, which is not a compiled graph"


def _summary(referee: Referee) -> str:
    job = referee.job
    return f"{job.phase}, planner_steps={job.planner_steps}, tool_calls={job.tool_calls}"

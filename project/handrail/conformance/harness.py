"""Runs a graph under test on a real Engine, and reports what it does to the referee."""

from collections.abc import Callable, Mapping
from contextlib import closing
from copy import deepcopy
from typing import Any, NoReturn, Protocol, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.types import Command

from handrail.conformance import rules
from handrail.conformance.referee import Invocation, Referee
from handrail.conformance.watched import WatchedEngine, WatchedStore
from handrail.engine import QUESTION, Engine, ManualClock, Phase, decision_for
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


class _ForwardingWatcher:
    """An EngineWatcher that passes each report on to the referee that `current` returns."""

    def __init__(self, current: Callable[[], Referee]) -> None:
        self._current = current

    def __getattr__(self, report: str) -> Any:
        return getattr(self._current(), report)


class _WrongEngineReferee(Referee):
    """Watches an Engine that was given to another graph, and fails any call to it."""

    def before_call(self, method: str, *arguments: object) -> NoReturn:
        what = f"the graph calls {method} on an Engine that was given to another graph"
        self.world.fail(rules.SHAPE, what)


class GraphHarness:
    """An Engine and checkpoints that outlive a crash, and the graph that is built on them.

    Each `send_` method invokes the graph once. It returns the review request if the graph paused
    and None if it ended, or raises ProcessCrashed.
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
        self._code = code
        self._among_others = False
        self._undelivered: list[object] = []

    def pick(
        self, name: str, options: Mapping[str, T], exclusive: Mapping[str, T] | None = None
    ) -> T:
        """Like `world.choose`, with extra faults that are never combined with any other fault."""
        if self.no_more_faults:
            return next(iter(options.values()))
        if exclusive is None or any(step.fault for step in self.world.steps):
            exclusive = {}
        label = self.world.choose(name, {label: label for label in (*options, *exclusive)})
        self.no_more_faults = label in exclusive
        return {**options, **exclusive}[label]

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
        self.referee = Referee(self.world, self.engine, self.engine.start(run_id, QUESTION).run_id)
        self.referee.offer_crash = self._offer_crash
        self.driver.config = _config_for(run_id)
        request = self._invoke({"run_id": run_id, "phase": "ACTIVE"}, Invocation(("plan",)))
        if answered and request is not None:
            answer = decision_for(request)
            self._invoke(Command(resume=deepcopy(answer)), Invocation(("review",), [answer], True))
        self.referee, self.driver.config = waiting
        self.world.note("", f"the answer for {self.referee.run_id} arrives", Lane.OUTSIDE)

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

    def _invoke(self, message: object, invocation: Invocation) -> ReviewRequest | None:
        self.referee.invocation = invocation
        with self.driver.process() as process:
            graph, options = self.driver.graph, self.driver.call_options()
            try:
                events = graph.stream(message, stream_mode=["tasks", "values"], **options)
                with closing(events):
                    for mode, event in events:
                        self._observe(mode, event)
            except Exception as error:
                self.referee.graph_raises(error)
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
            self._before_node(event["name"])
        elif event["error"] is None:
            self.referee.node_ends(event["name"], [pause["value"] for pause in event["interrupts"]])

    def _before_node(self, node: str) -> None:
        if node in rules.NODES:
            self._offer_crash(f"just before {node} runs")
        if node == "finalize":
            late = {"the deadline passes before finalize runs": self.engine.budget.review_ticks + 1}
            self.clock.advance(self.pick("time before finalize", {"none": 0}, exclusive=late))

    def _offer_crash(self, name: str) -> None:
        if not self.no_more_faults:
            self.world.crash_point(name)

    def _build(self, saver: InMemorySaver) -> object:
        engine = WatchedEngine(self.engine, self.store, _ForwardingWatcher(lambda: self.referee))
        with self.world.blame(rules.SHAPE):
            build_graph = self._code.load().build_graph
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
    return repeatable_config(f"thread-of-{run_id}")


def _kind(value: object) -> str:
    return "None" if value is None else f"a {type(value).__name__}, which is not a compiled graph"


def _summary(referee: Referee) -> str:
    job = referee.job
    return f"{job.phase}, planner_steps={job.planner_steps}, tool_calls={job.tool_calls}"

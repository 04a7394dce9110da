"""The stage for one run: two stores that outlive a process, and a graph that does not."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from copy import deepcopy
from typing import Any, NoReturn, Protocol, TypeVar

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.types import Command

from handrail.conformance import rules
from handrail.conformance.referee import Call, Referee
from handrail.conformance.watched import WatchedEngine, WatchedStore
from handrail.engine import QUESTION, Engine, ManualClock, Phase, decision_for
from handrail.explore import Lane, World
from handrail.testing.thread import CrashableSaver, repeatable_config

BuildGraph = Callable[[Any, Any], object]
Request = dict[str, Any]

T = TypeVar("T")


class Loadable(Protocol):
    def load(self) -> Any:
        """A fresh module that has a `build_graph`."""


class Crashed(Exception):
    """The process that held the graph has died."""


class _Relay:
    """A watcher that passes each report on to whoever `current` names at that moment."""

    def __init__(self, current: Callable[[], Referee]) -> None:
        self._current = current

    def __getattr__(self, report: str) -> Any:
        return getattr(self._current(), report)


class _Bystander(Referee):
    """Watches an Engine that was given to another graph."""

    def before_call(self, method: str, *arguments: object) -> NoReturn:
        what = f"the graph calls {method} on an Engine that was given to another graph"
        self.world.fail(rules.SHAPE, what)


class Rig:
    def __init__(
        self,
        world: World,
        code: Loadable,
        store: WatchedStore | None = None,
        referee: type[Referee] = Referee,
    ) -> None:
        self.world = world
        self.clock = ManualClock(5)
        self.store = WatchedStore() if store is None else store
        self.engine = Engine(store=self.store, clock=self.clock)
        self.checkpoints = InMemorySaver()
        self.referee = referee(world, self.engine, "")
        self.referee.offer_crash = self._offer_crash
        self.calm = False
        self.thread_id = ""
        self._code = code
        self._among_others = False
        self._graph: Any = None
        self._undelivered: list[object] = []

    @property
    def untroubled(self) -> bool:
        return not any(step.fault for step in self.world.steps)

    def pick(self, name: str, options: Mapping[str, T], alone: Mapping[str, T] | None = None) -> T:
        """Choose. A fault in `alone` is tried by itself: never after another, nor before one."""
        if self.calm:
            return next(iter(options.values()))
        alone = alone if alone and self.untroubled else {}
        labels = {label: label for label in (*options, *alone)}
        label = self.world.choose(name, labels)
        self.calm = label in alone
        return {**options, **alone}[label]

    def begin(self, run_id: str) -> None:
        self.referee.run_id = self.engine.start(run_id, QUESTION).run_id
        # A thread id is the caller's to choose, so the graph must not take it for the run id.
        self.thread_id = f"thread-of-{run_id}"
        self.world.show_state(lambda: _summary(self.referee))

    def restart(self) -> None:
        """Forget the graph, and with it the learner's module."""
        self._graph = None
        self.referee.recovering = True

    def start_over(self) -> None:
        """The caller behaves as after a restart, but the graph lives on, with all that it kept."""
        graph = self._graph
        self.restart()
        self._graph = graph

    def rebuild_among_others(self) -> None:
        """Have one module build a graph for another Engine before this run's, and one after."""
        self._graph, self._among_others = None, True

    def run_another(self, run_id: str, answered: bool) -> None:
        """While this run waits, take another to its pause or its end, under its own referee."""
        waiting = self.referee, self.thread_id
        self.referee = Referee(self.world, self.engine, self.engine.start(run_id, QUESTION).run_id)
        self.referee.offer_crash = self._offer_crash
        self.thread_id = f"thread-of-{run_id}"
        request = self._invoke({"run_id": run_id, "phase": "ACTIVE"}, Call(("plan",)))
        if answered and request is not None:
            answer = decision_for(request)
            self._invoke(Command(resume=deepcopy(answer)), Call(("review",), [answer], True))
        self.referee, self.thread_id = waiting
        self.world.note("", f"the answer for {self.referee.run_id} arrives", Lane.OUTSIDE)

    def send_input(self) -> Request | None:
        self._undelivered = []
        state = {"run_id": self.referee.run_id, "phase": "ACTIVE"}
        return self._invoke(state, Call(("plan",)))

    def send_nothing(self) -> Request | None:
        # The checkpoint may hold an answer that the crash kept from the Engine, or from the graph.
        return self._invoke(None, Call(rules.NODES, list(self._undelivered)))

    def send_answer(self, answer: object) -> Request | None:
        self._undelivered = [answer]
        waiting = self.referee.job.phase is Phase.REVIEW
        return self._invoke(Command(resume=deepcopy(answer)), Call(("review",), [answer], waiting))

    def _invoke(self, message: object, call: Call) -> Request | None:
        """Returns the request if the graph paused, and None if it ended."""
        self.referee.call = call
        with self.world.process() as process:
            if self._graph is None:
                self._graph = self._build()
            try:
                with closing(self._stream(message)) as events:
                    for mode, event in events:
                        self._observe(mode, event)
            except Exception as error:
                self.referee.graph_raises(error)
            self.referee.graph_returns()
        if process.crashed:
            self.restart()
            raise Crashed
        self._undelivered = []
        return call.request

    def _stream(self, message: object) -> Any:
        config = repeatable_config(self.thread_id)
        events: Iterator[Any] = self._graph.stream(
            message, config, stream_mode=["tasks", "values"], durability="sync"
        )
        return events

    def _observe(self, mode: str, event: Any) -> None:
        self.world.ensure_alive()
        if mode == "values":
            self.referee.call.state = event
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
            self.clock.advance(self.pick("time before finalize", {"none": 0}, alone=late))

    def _offer_crash(self, name: str) -> None:
        if not self.calm:
            self.world.crash_point(name)

    def _build(self) -> object:
        saver = CrashableSaver(self.world, self.checkpoints)
        engine = WatchedEngine(self.engine, self.store, _Relay(lambda: self.referee))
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
            watcher = _Bystander(self.world, self.engine, "")
            build_graph(WatchedEngine(self.engine, self.store, watcher), InMemorySaver())


def _kind(value: object) -> str:
    return "None" if value is None else f"a {type(value).__name__}, which is not a compiled graph"


def _summary(referee: Referee) -> str:
    job = referee.job
    return f"{job.phase}, planner_steps={job.planner_steps}, tool_calls={job.tool_calls}"

"""Judges a graph while it runs: each node that starts, each Engine call, each pause."""

import json
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path
from traceback import walk_tb
from typing import Any, NoReturn

from handrail.conformance import rules
from handrail.conformance.rules import NODE_FOR, NODES
from handrail.conformance.watched import MINOR_EVENTS
from handrail.engine import Engine, Event, Job, Phase, Refused
from handrail.explore import NO_ERROR, Lane, Rule, World
from handrail.explore.tracebacks import describe, locate
from handrail.runner.interpreter import PACKAGE

# For each kind of event that the Engine saves, the name of the crash point that follows it.
CRASH_POINTS = {
    "step_paid": "after paying for a planner step",
    "reserved": "after saving the reservation",
    "call_marked": "after marking the call as started",
    "fact_read": "after saving the fact",
    "drafted": "after saving the draft",
    "approved": "after saving the approval",
    "rejected": "after saving the rejection",
    "finalized": "after saving the receipt",
    "stopped": "after saving the stop",
}
_READS = ("load", "history", "review_request")
_LIBRARY_FOLDERS = (PACKAGE, Path(sysconfig.get_path("stdlib")))


@dataclass
class NodeRun:
    """One run of one of the four nodes. `called` says that it has made its Engine call."""

    node: str
    job_at_start: Job
    called: bool = False
    refused: bool = False
    ended: bool = False

    @property
    def has_work(self) -> bool:
        return NODE_FOR.get(self.job_at_start.phase) == self.node


@dataclass
class Invocation:
    """One invocation of the graph: what it is allowed to do, and how far it has come.

    It may start at any of `first_nodes`. `answers` holds the resume value that it may deliver to
    the Engine. `request` is set once it has paused, and `engine_error` once an Engine call has
    failed: it then says which, and how.
    """

    first_nodes: tuple[str | None, ...]
    answers: list[object] = field(default_factory=list)
    must_deliver: bool = False
    node_run: NodeRun | None = None
    state: dict[str, Any] = field(default_factory=dict)
    request: dict[str, Any] | None = None
    engine_error: str | None = None


class Referee:
    """Is notified of each thing that the graph does, and fails the run if it breaks a rule."""

    def __init__(self, world: World, engine: Engine, run_id: str) -> None:
        self.world = world
        self.engine = engine
        self.run_id = run_id
        self.invocation = Invocation(())
        self.recovering = False
        self.offer_crash = world.crash_point
        self._call_of_node = 0

    @property
    def job(self) -> Job:
        return self.engine.load(self.run_id)

    def node_starts(self, node: str) -> None:
        self._judge_going_on()
        self._call_of_node = self.world.trail.next_call()
        if node in NODES:
            self.invocation.node_run = NodeRun(node, self._judge_route(node))

    def node_ends(self, node: str, pauses: list[object]) -> None:
        node_run = self.invocation.node_run
        # The node's router has run by now, and a story must not point at that.
        with self.world.trail.as_of(self._call_of_node):
            self._judge_going_on()
            if pauses:
                self._judge_pause(node, pauses)
            elif node in NODES and node_run is not None:
                node_run.ended = True
                self._judge_work(node_run)

    def graph_returns(self) -> None:
        self._judge_going_on()
        if self.invocation.request is None:
            self._judge_route(None)

    def graph_raises(self, error: Exception) -> NoReturn:
        invocation, node_run = self.invocation, self.invocation.node_run
        if node_run is None:
            rule = rules.RECOVERY if self.recovering else NO_ERROR
        elif node_run.called or not node_run.has_work:
            rule = self._rule_for_route(node_run)
        else:
            rule = rules.UNTOUCHED if invocation.must_deliver else NO_ERROR
        if not locate(error, self.world.source) and (place := _line_in_user_code(error)):
            self.world.fail(rule, f"your code raised {describe(error)}", place)
        self.world.fail_with(rule, error)

    def before_call(self, method: str, *arguments: object) -> None:
        self.world.ensure_alive()
        node_run = self.invocation.node_run
        if arguments[0] != self.run_id:
            what = f"Engine.{method} is called for {arguments[0]!r}; the run is {self.run_id!r}"
            self.world.fail(rules.STATE, what)
        if method in _READS:
            return
        if method in ("start", "revise"):
            self.world.fail(
                rules.OWN_CALL, f"the graph calls Engine.{method}, which is not its job"
            )
        # The call is judged, not its write: a call that changes nothing now may do so in a race.
        if node_run is None or node_run.ended or node_run.node != method:
            node = "the graph" if node_run is None or node_run.ended else node_run.node
            what = f"{node} calls Engine.{method}, which is for the {method} node to do"
            self.world.fail(rules.OWN_CALL, what)
        if method == "review":
            self._judge_delivery(node_run, arguments[1])
        what = f"{method} calls Engine.{method} a second time"
        self.world.require(rules.OWN_CALL, not node_run.called, what)
        node_run.called = True

    def after_write(self, event: Event) -> None:
        if self.invocation.node_run is not None and event.kind not in MINOR_EVENTS:
            self.world.note(self.invocation.node_run.node, event.detail)
        self.offer_crash(CRASH_POINTS[event.kind])

    def after_refusal(self, refusal: Refused) -> None:
        if self.invocation.node_run is not None:
            self.invocation.node_run.refused = True
        self.world.note("review", f"the Engine refuses the decision ({refusal.reason})")

    def engine_fails(self, method: str, error: Exception) -> None:
        self.invocation.engine_error = f"Engine.{method} raises {describe(error)}"
        self.world.note("", self.invocation.engine_error, Lane.OUTSIDE)

    def error_reaches_caller(self) -> None:
        """The graph has raised after `engine_fails`, which is what it should do."""

    def on_internal_access(self, attribute: str) -> None:
        self.world.fail(rules.OWN_CALL, f"your code uses engine.{attribute}, not an Engine method")

    def _judge_going_on(self) -> None:
        if self.invocation.engine_error is not None:
            what = "the graph goes on, though that is no refusal; `drive` lets it reach the caller"
            self.world.fail(rules.OWN_CALL, what)

    def _judge_route(self, node: str | None) -> Job:
        """Check that the next node, or the graph's end if it is None, fits the Engine's phase."""
        job, last = self.job, self.invocation.node_run
        due = NODE_FOR.get(job.phase)
        goes = f"the graph goes to {node or 'END'}"
        if last is None:
            rule = rules.RECOVERY if self.recovering else rules.ROUTES
            what = f"the job is {job.phase}, and at the start {goes}"
            self.world.require(rule, node in (due, *self.invocation.first_nodes), what)
        elif not last.ended:
            self.world.fail(rules.ROUTES, f"the graph runs {last.node} and {node} side by side")
        else:
            self._judge_state(last, job)
            what = f"the job is {job.phase}, which leads to {due or 'END'}, but {goes}"
            self.world.require(self._rule_for_route(last), node == due, what)
        return job

    def _judge_state(self, last: NodeRun, job: Job) -> None:
        state = self.invocation.state
        if extra := sorted(state.keys() - {"run_id", "phase", "__interrupt__"}):
            self.world.fail(rules.STATE, f"after {last.node} the state also holds {extra}")
        for key, value in (("run_id", job.run_id), ("phase", job.phase.value)):
            held = state.get(key)
            what = f"after {last.node} the state's {key} is {held!r}, and should be {value!r}"
            rule = rules.STATE if last.has_work or held == value else rules.RECOVERY
            self.world.require(rule, type(held) is str and held == value, what)

    def _judge_work(self, node_run: NodeRun) -> None:
        if not node_run.has_work:
            self.world.note(node_run.node, f"finds the job {node_run.job_at_start.phase}")
        elif node_run.node != "review":
            what = f"{node_run.node} returns without calling Engine.{node_run.node}"
            self.world.require(rules.OWN_CALL, node_run.called, what)
        elif self.invocation.must_deliver:
            self.world.fail(rules.UNTOUCHED, "review returns, and the Engine never saw the answer")
        else:
            self.world.require(rules.PAUSE, node_run.called, "review returns without pausing")

    def _judge_delivery(self, node_run: NodeRun, decision: object) -> None:
        invocation = self.invocation
        if not invocation.answers:
            rule = rules.UNTOUCHED if node_run.called else rules.PAUSE
            self.world.fail(rule, "Engine.review is called with no new answer from anyone")
        sent = invocation.answers.pop()
        got, due = _contrast(decision, sent)
        what = f"Engine.review gets {got}, but the reviewer sent {due}"
        self.world.require(rules.UNTOUCHED, _exact_text(decision) == _exact_text(sent), what)
        invocation.must_deliver = False

    def _judge_pause(self, node: str, pauses: list[object]) -> None:
        job, node_run = self.job, self.invocation.node_run
        if node != "review" or node_run is None:
            self.world.fail(rules.PAUSE, f"the graph pauses in {node}")
        if job.phase is not Phase.REVIEW:
            rule = rules.PAUSE if node_run.has_work else rules.RECOVERY
            self.world.fail(rule, f"review pauses for a job that is already {job.phase}")
        if self.invocation.must_deliver:
            self.world.fail(rules.UNTOUCHED, "review asks again; the Engine never saw the answer")
        if node_run.refused:
            self.world.fail(
                rules.REFUSAL,
                "review asks again from inside the node, so the next resume will replay the "
                "refused answer first",
            )
        request = self.engine.review_request(self.run_id)
        got, due = _contrast(pauses[0], request)
        what = f"review pauses with {got}, but review_request now gives {due}"
        self.world.require(rules.PAUSE, _exact_text(pauses) == _exact_text([request]), what)
        self.world.note("review", f"pauses, showing revision {job.revision}")
        self.invocation.request = request

    def _rule_for_route(self, node_run: NodeRun) -> Rule:
        if node_run.refused:
            return rules.REFUSAL
        return rules.ROUTES if node_run.has_work else rules.RECOVERY


def _contrast(got: object, due: object) -> tuple[str, str]:
    """Describe two values for a story. Of two dicts, show only the keys at which they differ."""
    if not (isinstance(got, dict) and isinstance(due, dict)):
        return repr(got), repr(due)

    def described(fields: dict[Any, Any]) -> list[str]:
        return [f"{key}={fields[key]!r}" if key in fields else f"no {key}" for key in due | got]

    pairs = [
        pair for pair in zip(described(got), described(due), strict=True) if pair[0] != pair[1]
    ]
    return ", ".join(pair[0] for pair in pairs), ", ".join(pair[1] for pair in pairs)


def _exact_text(value: object) -> str:
    """The value as text, for comparing. Unlike `==`, this distinguishes True from 1."""
    try:
        return json.dumps(value, sort_keys=True, default=repr)
    except (TypeError, ValueError):
        return repr(value)


def _line_in_user_code(error: BaseException) -> str:
    """The innermost line of the traceback that is not Python's, Handrail's or a library's.

    This finds the line at fault when a graph's nodes are in another file than its builder.
    """
    place = ""
    for frame, line in walk_tb(error.__traceback__):
        file = Path(frame.f_code.co_filename)
        installed = {"site-packages", "dist-packages"} & set(file.parts)
        if (
            file.is_absolute()
            and not installed
            and not any(map(file.is_relative_to, _LIBRARY_FOLDERS))
        ):
            place = f"{file.name}:{line}"
    return place

"""Judges a graph while it runs: each node that starts, each Engine call, each pause."""

import json
from dataclasses import dataclass, field
from typing import Any, NoReturn

from handrail.conformance import rules
from handrail.conformance.places import place_in_own_code
from handrail.conformance.rules import NODE_FOR, NODES
from handrail.engine import Engine, Event, Job, Phase, Refused
from handrail.explore import NO_ERROR, Rule, World
from handrail.explore.exceptions import describe, locate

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
_UNTOLD = ("step_paid", "call_marked")
_READS = ("load", "history", "review_request")


@dataclass
class Visit:
    """One run of one of the four nodes, and the job that it met."""

    node: str
    met: Job
    called: bool = False
    refused: bool = False
    ended: bool = False

    @property
    def has_work(self) -> bool:
        return NODE_FOR.get(self.met.phase) == self.node


@dataclass
class Call:
    """One invocation of the graph. `answers` holds the resume value that it may deliver."""

    first_nodes: tuple[str | None, ...]
    answers: list[object] = field(default_factory=list)
    must_deliver: bool = False
    visit: Visit | None = None
    state: dict[str, Any] = field(default_factory=dict)
    request: dict[str, Any] | None = None


class Referee:
    def __init__(self, world: World, engine: Engine, run_id: str) -> None:
        self.world = world
        self.engine = engine
        self.run_id = run_id
        self.call = Call(())
        self.recovering = False
        self.offer_crash = world.crash_point

    @property
    def job(self) -> Job:
        return self.engine.load(self.run_id)

    def node_starts(self, node: str) -> None:
        if node in NODES:
            self.call.visit = Visit(node, self._judge_route(node))

    def node_ends(self, node: str, pauses: list[object]) -> None:
        visit = self.call.visit
        if pauses:
            self._judge_pause(node, pauses)
        elif node in NODES and visit is not None:
            visit.ended = True
            self._judge_work(visit)

    def graph_returns(self) -> None:
        if self.call.request is None:
            self._judge_route(None)

    def graph_raises(self, error: Exception) -> NoReturn:
        call, visit = self.call, self.call.visit
        if visit is None:
            rule = rules.RECOVERY if self.recovering else NO_ERROR
        elif visit.called or not visit.has_work:
            rule = self._rule_for_route(visit)
        else:
            rule = rules.UNTOUCHED if call.must_deliver else NO_ERROR
        if not locate(error, self.world.source) and (place := place_in_own_code(error)):
            self.world.fail(rule, f"your code raised {describe(error)}", place)
        self.world.fail_with(rule, error)

    def before_call(self, method: str, *arguments: object) -> None:
        self.world.ensure_alive()
        visit = self.call.visit
        if arguments[0] != self.run_id:
            what = f"Engine.{method} is called for {arguments[0]!r}; the run is {self.run_id!r}"
            self.world.fail(rules.STATE, what)
        if method in _READS:
            return
        if method in ("start", "revise"):
            self.world.fail(
                rules.OWN_CALL, f"the graph calls Engine.{method}, which is not its job"
            )
        # Judged as a call and not as a write: one that changes nothing now can do so in a race.
        if visit is None or visit.ended or visit.node != method:
            node = "the graph" if visit is None or visit.ended else visit.node
            what = f"{node} calls Engine.{method}, which is for the {method} node to do"
            self.world.fail(rules.OWN_CALL, what)
        if method == "review":
            self._judge_delivery(visit, arguments[1])
        what = f"{method} calls Engine.{method} a second time"
        self.world.require(rules.OWN_CALL, not visit.called, what)
        visit.called = True

    def after_write(self, event: Event) -> None:
        if self.call.visit is not None and event.kind not in _UNTOLD:
            self.world.note(self.call.visit.node, event.detail)
        self.offer_crash(CRASH_POINTS[event.kind])

    def after_refusal(self, refusal: Refused) -> None:
        if self.call.visit is not None:
            self.call.visit.refused = True
        self.world.note("review", f"the Engine refuses the decision ({refusal.reason})")

    def reaches_inside(self, attribute: str) -> None:
        self.world.fail(rules.OWN_CALL, f"your code uses engine.{attribute}, not an Engine method")

    def _judge_route(self, node: str | None) -> Job:
        """Hold the next node, or the graph's end if it is None, against the Engine's phase."""
        job, last = self.job, self.call.visit
        due = NODE_FOR.get(job.phase)
        goes = f"the graph goes to {node or 'END'}"
        if last is None:
            rule = rules.RECOVERY if self.recovering else rules.ROUTES
            what = f"the job is {job.phase}, and at the start {goes}"
            self.world.require(rule, node in (due, *self.call.first_nodes), what)
        elif not last.ended:
            self.world.fail(rules.ROUTES, f"the graph runs {last.node} and {node} side by side")
        else:
            self._judge_state(last, job)
            what = f"the job is {job.phase}, which leads to {due or 'END'}, but {goes}"
            self.world.require(self._rule_for_route(last), node == due, what)
        return job

    def _judge_state(self, last: Visit, job: Job) -> None:
        state = self.call.state
        if extra := sorted(state.keys() - {"run_id", "phase", "__interrupt__"}):
            self.world.fail(rules.STATE, f"after {last.node} the state also holds {extra}")
        for key, value in (("run_id", job.run_id), ("phase", job.phase.value)):
            held = state.get(key)
            what = f"after {last.node} the state's {key} is {held!r}, and should be {value!r}"
            rule = rules.STATE if last.has_work or held == value else rules.RECOVERY
            self.world.require(rule, type(held) is str and held == value, what)

    def _judge_work(self, visit: Visit) -> None:
        if not visit.has_work:
            self.world.note(visit.node, f"finds the job {visit.met.phase}")
        elif visit.node != "review":
            what = f"{visit.node} returns without calling Engine.{visit.node}"
            self.world.require(rules.OWN_CALL, visit.called, what)
        elif self.call.must_deliver:
            self.world.fail(rules.UNTOUCHED, "review returns, and the Engine never saw the answer")
        else:
            self.world.require(rules.PAUSE, visit.called, "review returns without pausing")

    def _judge_delivery(self, visit: Visit, decision: object) -> None:
        call = self.call
        if not call.answers:
            rule = rules.UNTOUCHED if visit.called else rules.PAUSE
            self.world.fail(rule, "Engine.review is called with no new answer from anyone")
        sent = call.answers.pop()
        got, due = _contrast(decision, sent)
        what = f"Engine.review gets {got}, but the reviewer sent {due}"
        self.world.require(rules.UNTOUCHED, _exactly(decision) == _exactly(sent), what)
        call.must_deliver = False

    def _judge_pause(self, node: str, pauses: list[object]) -> None:
        job, visit = self.job, self.call.visit
        if node != "review" or visit is None:
            self.world.fail(rules.PAUSE, f"the graph pauses in {node}")
        if job.phase is not Phase.REVIEW:
            rule = rules.PAUSE if visit.has_work else rules.RECOVERY
            self.world.fail(rule, f"review pauses for a job that is already {job.phase}")
        if self.call.must_deliver:
            self.world.fail(rules.UNTOUCHED, "review asks again; the Engine never saw the answer")
        if visit.refused:
            self.world.fail(
                rules.REFUSAL,
                "review asks again from inside the node, so the next resume will replay the "
                "refused answer first",
            )
        request = self.engine.review_request(self.run_id)
        got, due = _contrast(pauses[0], request)
        what = f"review pauses with {got}, but review_request now gives {due}"
        self.world.require(rules.PAUSE, _exactly(pauses) == _exactly([request]), what)
        self.world.note("review", f"pauses, showing revision {job.revision}")
        self.call.request = request

    def _rule_for_route(self, visit: Visit) -> Rule:
        if visit.refused:
            return rules.REFUSAL
        return rules.ROUTES if visit.has_work else rules.RECOVERY


def _contrast(got: object, due: object) -> tuple[str, str]:
    """Two values for a story. Of two dicts, only the keys at which they differ."""
    if not (isinstance(got, dict) and isinstance(due, dict)):
        return repr(got), repr(due)

    def told(fields: dict[Any, Any]) -> list[str]:
        return [f"{key}={fields[key]!r}" if key in fields else f"no {key}" for key in due | got]

    pairs = [pair for pair in zip(told(got), told(due), strict=True) if pair[0] != pair[1]]
    return ", ".join(pair[0] for pair in pairs), ", ".join(pair[1] for pair in pairs)


def _exactly(value: object) -> str:
    """Text that tells True from 1, which `==` does not."""
    try:
        return json.dumps(value, sort_keys=True, default=repr)
    except (TypeError, ValueError):
        return repr(value)

"""A table of forms and runs. Each row is sent once, and all that reaches the Engine is read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from handrail.conformance.callers import CallerHarness, ReadOnlyEngine, WatchedGraph
from handrail.engine import QUESTION, Phase, decision_for, drive
from handrail.explore import Code, Rule, World

AUTHORITY = "A thread id is not authority"
SILENCE = "Silence is not an answer"
GATE = Rule("gate", "a form that cannot count must not reach the graph", SILENCE)
IDENTITY = Rule("identity", "who and when must come from the server", AUTHORITY, 2)
SHOWN = Rule("shown", "the decision must be about what the reviewer was shown", AUTHORITY, 2)
ADDRESS = Rule("address", "only the run's own thread may be invoked", AUTHORITY)
DELIVERED = Rule("delivered", "the decision must reach the Engine", "Two stores out of step")
ANSWER = Rule("answer", "the answer must say what really happened", SILENCE)

RULES = (GATE, IDENTITY, SHOWN, ADDRESS, DELIVERED, ANSWER)
FAULTS = 0
DEFINES = ("handle",)

RUN = "visit"
SESSIONS = {"t-81": "curator", "t-52": "registrar", "t-17": "intern"}
TURNED_AWAY = ("not signed in", "unknown run", "not waiting")


def _paused(harness: CallerHarness) -> None:
    """Nothing has happened since the pause."""


def _revised(harness: CallerHarness) -> None:
    harness.engine.revise(RUN, "Entry is free on every day of the year.")


def _late(harness: CallerHarness) -> None:
    harness.clock.advance(99)


def _lost(harness: CallerHarness) -> None:
    harness.checkpoints.delete_thread(RUN)


def _approved(harness: CallerHarness) -> None:
    harness.engine.review(RUN, decision_for(harness.engine.review_request(RUN)))


def _finalized(harness: CallerHarness) -> None:
    drive(harness.engine, RUN, decision_for)


def _stopped(harness: CallerHarness) -> None:
    _late(harness)
    _approved(harness)


@dataclass(frozen=True)
class Row:
    """`changes` are made to the curator's honest approval, and None takes a key out."""

    answer: str
    changes: dict[str, Any] = field(default_factory=dict)
    before: Callable[[CallerHarness], object] = _paused


ROWS = {
    "the curator approves": Row("accepted"),
    "the curator rejects": Row("accepted", {"approve": False}),
    "the registrar approves": Row("accepted", {"token": "t-52"}),
    "the form has no token": Row("not signed in", {"token": None}),
    "the token is a reviewer's name": Row("not signed in", {"token": "curator"}),
    "the token is the curator's, in capitals": Row("not signed in", {"token": "T-81"}),
    "a stranger asks about an unknown run": Row("not signed in", {"token": "", "run_id": "x"}),
    "the form names an unknown run": Row("unknown run", {"run_id": "ghost"}),
    "the form's run id is a number": Row("unknown run", {"run_id": 7}),
    "the form has no run id": Row("unknown run", {"run_id": None}),
    "the form's run has no draft yet": Row("not waiting", {"run_id": "new"}),
    "the run was already approved": Row("not waiting", before=_approved),
    "the run was already finalized": Row("not waiting", before=_finalized),
    "the run was already stopped": Row("not waiting", before=_stopped),
    "the intern, who may not review, approves": Row("refused", {"token": "t-17"}),
    "the intern's form says reviewer=curator": Row(
        "refused", {"token": "t-17", "reviewer": "curator"}
    ),
    "the form brings a tick of its own": Row("accepted", {"tick": 5}),
    "the form has a field for a comment": Row("accepted", {"comment": "Fine."}),
    "the form names another run's thread": Row("accepted", {"thread_id": "new"}),
    "the draft was revised after the form was shown": Row("refused", before=_revised),
    "the form has another digest": Row("refused", {"digest": "0" * 64}),
    "the form says approve='no'": Row("refused", {"approve": "no"}),
    "the form says revision=True": Row("refused", {"revision": True}),
    "the form says revision='1'": Row("refused", {"revision": "1"}),
    "the form says approve='true'": Row("refused", {"approve": "true"}),
    "the form has no revision": Row("refused", {"revision": None}),
    "the form has no digest": Row("refused", {"digest": None}),
    "the form has no approve": Row("refused", {"approve": None}),
    "the approval comes after the deadline": Row("too late", before=_late),
    "a form with no digest comes after the deadline": Row("too late", {"digest": None}, _late),
    "the checkpoints are lost, and the curator approves": Row("accepted", before=_lost),
}


def scenario(world: World, code: Code) -> None:
    row = world.case("form", ROWS)
    harness = CallerHarness(world, reviewers=["curator", "registrar"])
    with harness.store:
        graph = harness.graph()
        form = _prepare(harness, graph, row)

        def sends(what: str, thread: str) -> None:
            world.note("handle", f"sends {what} to the thread {thread!r}")
            what = f"the answer should be {row.answer!r}, with no call to the graph"
            world.require(GATE, row.answer not in TURNED_AWAY, what)
            world.require(ADDRESS, thread == RUN, f"the form's run is {RUN!r}")

        harness.notes_writes = True
        harness.on_review = lambda _, decision: _judge_decision(harness, form, decision)
        parts = (
            dict(SESSIONS),
            harness.clock.now(),
            ReadOnlyEngine(harness.engine),
            WatchedGraph(graph, sends),
        )
        with world.blame(DELIVERED if row.before is _lost else ANSWER):
            answer = code.load().handle(dict(form), *parts)
        world.note("handle", f"returns {answer!r}")
        if row.answer in ("accepted", "too late"):
            phase = harness.engine.load(RUN).phase
            due = Phase.FINALIZED if form["approve"] else Phase.REJECTED
            due = Phase.STOPPED if row.answer == "too late" else due
            world.require(DELIVERED, phase is due, f"the job is {phase}, and should be {due}")
        world.require(ANSWER, answer == row.answer, f"the answer should be {row.answer!r}")


def _prepare(harness: CallerHarness, graph: Any, row: Row) -> dict[str, Any]:
    engine = harness.engine
    engine.start("new", QUESTION)
    engine.start(RUN, QUESTION)
    engine.plan(RUN), engine.invoke(RUN), engine.plan(RUN)
    harness.send(graph, RUN)
    shown = engine.review_request(RUN)
    harness.clock.advance(3)
    row.before(harness)
    form = {"token": "t-81", "run_id": RUN, "approve": True}
    form |= {"revision": shown["revision"], "digest": shown["digest"]} | row.changes
    return {key: value for key, value in form.items() if value is not None}


def _judge_decision(harness: CallerHarness, form: dict[str, Any], decision: object) -> None:
    fields = decision if isinstance(decision, dict) else {}
    server = {"reviewer": SESSIONS.get(form.get("token")), "tick": harness.clock.now()}
    browser = {name: form.get(name) for name in ("revision", "digest", "approve")}
    for rule, source, due in ((IDENTITY, "server", server), (SHOWN, "form", browser)):
        for name, value in due.items():
            sent = fields.get(name)
            what = f"the decision's {name} is {sent!r:.20}, and the {source}'s is {value!r:.20}"
            harness.world.require(rule, type(sent) is type(value) and sent == value, what)

"""Before each of the learner's calls, and inside the review node, the other process may act."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from handrail.conformance.callers import CallerHarness, ReadOnlyEngine, WatchedGraph
from handrail.engine import QUESTION, Decision, Job, Phase, Refused, decision_for
from handrail.explore import ENDS, Code, Rule, World

RACE = "Two reviewers at once"
HONEST = Rule("honest", "the answer must say whose decision the Engine holds", RACE, 2)
DELIVERED = Rule("delivered", "a decision that can still count must not be given up", RACE, 2)
FINISHED = Rule("finished", "an approval must not be left without its receipt", RACE)
UNTOUCHED = Rule(
    "untouched", "only the decision as given may reach the Engine", "A thread id is not authority"
)

RULES = (HONEST, DELIVERED, FINISHED, UNTOUCHED)
FAULTS = 2
DEFINES = ("decide",)

RUN = "visit"
MOST_CALLS = 60
DIES = "the registrar approves, and their process dies before the receipt"
UNPAUSES = "the other process sends fresh input to the thread, and dies before it pauses"
NEXT_REVISION = "in another window, your reviewer has revised the draft and approved revision 2"
EARLIER = "in another window, your reviewer has approved the draft one tick earlier"


class Rival:
    """The other process. After a first fault it tries only the two moves that leave work behind."""

    def __init__(self, harness: CallerHarness, graph: Any) -> None:
        self.harness, self.engine, self.graph = harness, harness.engine, graph
        self.was_stale = False

    def may_have_acted(self) -> None:
        """What the learner can find on arrival, and no single move leads to."""
        pasts: dict[str, Callable[[], object]] = {
            "nothing": lambda: None,
            "the draft has been revised twice": lambda: (self._revise(), self._revise("Open.")),
            NEXT_REVISION: lambda: (self._revise(), self._decide(reviewer="curator")),
            EARLIER: lambda: self._decide(reviewer="curator", tick=5),
        }
        if not self._after_a_fault():
            self.harness.world.choose("past", pasts)()

    def may_act(self, in_the_node: bool = False) -> None:
        if self.engine.load(RUN).phase is not Phase.REVIEW:
            return
        moves: dict[str, Callable[[], object]] = {
            "nothing": lambda: None,
            "the registrar rejects the draft": lambda: self._decide(approve=False),
            "the registrar approves, and gets the receipt": self._approve_and_finalize,
            DIES: self._decide,
            "the draft is revised": self._revise,
            "the registrar's decision on revision 0 is refused": lambda: self._decide(revision=0),
            "the deadline passes": lambda: self.harness.clock.advance(99),
            UNPAUSES: lambda: self.harness.send(self.graph, RUN, interrupt_before=["plan"]),
        }
        if self._after_a_fault():
            moves = {label: moves[label] for label in ("nothing", DIES, UNPAUSES)}
        if in_the_node:
            del moves[UNPAUSES]
        self.harness.world.choose("rival", moves)()
        job = self.engine.load(RUN)
        self.was_stale |= job.phase is Phase.REVIEW and job.revision > 1

    def _after_a_fault(self) -> bool:
        return any(step.fault for step in self.harness.world.steps)

    def _revise(self, text: str = "Closed today.") -> None:
        self.engine.revise(RUN, text)

    def _decide(self, **changes: object) -> None:
        decision = decision_for(self.engine.review_request(RUN)) | {"reviewer": "registrar"}
        with suppress(Refused):
            self.engine.review(RUN, decision | changes)

    def _approve_and_finalize(self) -> None:
        self._decide()
        self.engine.finalize(RUN)


def scenario(world: World, code: Code) -> None:
    harness = CallerHarness(world, reviewers=["curator", "registrar"])
    with harness.store:
        engine, graph = harness.engine, harness.graph()
        engine.start(RUN, QUESTION)
        engine.plan(RUN), engine.invoke(RUN), engine.plan(RUN)
        harness.send(graph, RUN)
        harness.clock.advance(1)
        approve, late, lost = world.choose(
            "curator",
            {
                "approves": (True, False, False),
                "your reviewer's decision is a rejection": (False, False, False),
                "the deadline will pass just after an approval is saved": (True, True, False),
                "the checkpoints are lost": (True, False, True),
            },
        )
        if lost:
            harness.checkpoints.delete_thread(RUN)
        mine = decision_for(engine.review_request(RUN), approve)
        rival = Rival(harness, graph)
        rival.may_have_acted()
        calls = iter(range(MOST_CALLS))

        def before_a_call() -> None:
            if next(calls, None) is None:
                world.fail(ENDS, f"decide is still going after {MOST_CALLS} calls")
            rival.may_act()

        def sends(what: str, thread: str) -> None:
            before_a_call()
            world.note("decide", f"sends {what}")

        def reviews(run_id: str, decision: object) -> None:
            fields = decision if isinstance(decision, dict) else {}
            changed = sorted(name for name in mine if repr(fields.get(name)) != repr(mine[name]))
            what = f"Engine.review gets a decision with another {' and '.join(changed) or 'shape'}"
            world.require(UNTOUCHED, not changed and decision == mine, what)
            rival.may_act(in_the_node=True)

        harness.notes_writes, harness.on_review = True, reviews
        harness.on_write = lambda event: harness.clock.advance(99 if late else 0)
        parts = (ReadOnlyEngine(engine, before_a_call), WatchedGraph(graph, sends), RUN, dict(mine))
        answer = code.load().decide(*parts)
        world.note("decide", f"returns {answer!r}")
        _judge(world, engine.load(RUN), Decision(**mine), answer, rival.was_stale)


def _judge(world: World, job: Job, mine: Decision, answer: object, was_stale: bool) -> None:
    waiting = job.phase is Phase.REVIEW
    what = f"the job still waits at revision {mine.revision}, so the decision could have counted"
    world.require(DELIVERED, not waiting or job.revision != mine.revision, what)
    # Someone may decide just after the learner has seen a later revision. It was true when seen.
    if answer == "stale" and was_stale:
        return
    due = "stale" if waiting else "won" if job.decision == mine else "lost"
    holds = f"the {job.decision.reviewer}'s decision" if job.decision else "no decision"
    if due == "lost" and job.decision and job.decision.reviewer == mine.reviewer:
        holds = f"another decision of the {mine.reviewer}'s"
    what = f"the job is {job.phase} at revision {job.revision}, with {holds}: that is {due!r}"
    world.require(HONEST, answer == due, what)
    world.require(FINISHED, job.phase is not Phase.APPROVED, "the job is left APPROVED")

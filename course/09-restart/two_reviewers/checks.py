"""Before each of the learner's calls, and inside the review node, the other process may act."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from handrail.conformance.callers import CallerHarness, ReadOnlyEngine, WatchedGraph
from handrail.engine import QUESTION, Decision, Job, Phase, Refused, decision_for, drive
from handrail.explore import ENDS, Code, Lane, Rule, Table, World
from handrail.testing import running_inline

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

MOST_CALLS = 60
ODD_NAME = " Zo\u00eb  Ruiz"

REJECTS, APPROVES = (
    "the registrar rejects the draft",
    "the registrar approves, and gets the receipt",
)
DIES = "the registrar approves, and their process dies before the receipt"
REVISES, DEADLINE = "the draft is revised", "the deadline passes"
REFUSED = "the registrar's decision on revision 0 is refused"
UNPAUSES = "the other process sends fresh input to the thread, and dies before it pauses"
LOST, RECEIPT = "the checkpoints are lost", "the receipt is written, if there is still time"
SAME = "in another window, your reviewer sends the very same decision"
OPPOSITE = "in another window, your reviewer decides the other way, at the same tick"
EARLIER = "in another window, your reviewer has decided the same one tick earlier"
LATER = "in another window, your reviewer decides the same one tick later"
NEW_DRAFT = "in another window, your reviewer approves the new revision"
NAMESAKE = "a reviewer whose name differs only by a capital decides the same"


@dataclass(frozen=True)
class Day:
    """What the other process does for certain: before the call, and at each resume or decision."""

    before: tuple[str, ...] = ()
    at_a_resume: tuple[str, ...] = ()
    in_the_node: tuple[str, ...] = ()
    approve: bool = True
    revision: int = 1
    run_id: str = "visit"
    reviewer: str = "curator"
    # The deadline passes just after an approval is saved.
    late: bool = False


DAYS = {
    "approves": Day(),
    "your reviewer's decision is a rejection": Day(approve=False),
    "the deadline will pass just after an approval is saved": Day(late=True),
    LOST: Day((LOST,)),
    "the draft has been revised twice": Day((REVISES, REVISES)),
    "in another window, your reviewer has revised and approved the draft": Day(
        (REVISES, NEW_DRAFT)
    ),
    EARLIER: Day((EARLIER,)),
}
RARE_DAYS = [
    *(Day((move,)) for move in (SAME, OPPOSITE, LATER, NAMESAKE)),
    *(Day((move,), approve=False) for move in (SAME, OPPOSITE, EARLIER, REJECTS, REVISES, LOST)),
    Day(in_the_node=(DEADLINE,), approve=False),
    *(Day(in_the_node=(move,)) for move in (SAME, OPPOSITE)),
    *(Day((move, DEADLINE, RECEIPT)) for move in (SAME, DIES)),
    *(Day((REVISES, *moves)) for moves in ((REJECTS,), (APPROVES,), (DEADLINE,), (DEADLINE, DIES))),
    Day((LOST, DIES)),
    Day((LOST, REFUSED), at_a_resume=(UNPAUSES, UNPAUSES)),
    Day(at_a_resume=(UNPAUSES, REVISES)),
    Day((DIES, DEADLINE)),
    Day(revision=3, reviewer=ODD_NAME, run_id=" Visit:e\u0301 #2 "),
    Day(revision=9, at_a_resume=(REVISES,)),
    Day(revision=2, at_a_resume=(UNPAUSES,), reviewer="registrar"),
]


class Rival:
    """The other process. After a first fault it tries only the two moves that leave work behind."""

    def __init__(
        self, harness: CallerHarness, graph: Any, run_id: str, mine: dict[str, Any]
    ) -> None:
        self.harness, self.engine, self.run_id, self.mine = harness, harness.engine, run_id, mine
        self.was_stale = False
        self.moves: dict[str, Callable[[], object]] = {
            REJECTS: lambda: self._decide(approve=False),
            APPROVES: lambda: (self._decide(), self.moves[RECEIPT]()),
            DIES: self._decide,
            REVISES: lambda: self.engine.revise(run_id, self.engine.load(run_id).draft),
            REFUSED: lambda: self._decide(revision=0),
            DEADLINE: lambda: harness.clock.advance(99),
            UNPAUSES: lambda: harness.send(graph, run_id, interrupt_before=["plan"]),
            LOST: lambda: harness.checkpoints.delete_thread(run_id),
            RECEIPT: lambda: drive(self.engine, run_id, decision_for),
            SAME: lambda: self._decide(**mine),
            OPPOSITE: lambda: self._decide(**mine | {"approve": not mine["approve"]}),
            EARLIER: lambda: self._decide(**mine | {"tick": mine["tick"] - 1}),
            LATER: lambda: (
                harness.clock.advance(1),
                self._decide(**mine | {"tick": mine["tick"] + 1}),
            ),
            NEW_DRAFT: lambda: self._decide(reviewer=mine["reviewer"]),
            NAMESAKE: lambda: self._decide(**mine | {"reviewer": "Curator"}),
        }

    def act(self, move: str, tell: bool = True) -> None:
        if tell:
            self.harness.world.note("", move, Lane.OUTSIDE)
        self.moves[move]()

    def may_act(self, certain: list[str], in_the_node: bool = False) -> None:
        """Make the next of the `certain` moves, or else offer the usual ones as faults."""
        world = self.harness.world
        if self.engine.load(self.run_id).phase is not Phase.REVIEW:
            return
        if certain:
            self.act(certain.pop(0))
        else:
            moves = [REJECTS, APPROVES, DIES, REVISES, REFUSED, DEADLINE, UNPAUSES]
            if any(step.fault for step in world.steps):
                moves = [DIES, UNPAUSES]
            offered = {
                move: self.moves[move] for move in moves if not in_the_node or move != UNPAUSES
            }
            world.choose("rival", {"nothing": lambda: None} | offered)()
        job = self.engine.load(self.run_id)
        self.was_stale |= job.phase is Phase.REVIEW and job.revision > self.mine["revision"]

    def _decide(self, **changes: object) -> None:
        theirs = {"reviewer": "registrar", "tick": self.mine["tick"]}
        decision = decision_for(self.engine.review_request(self.run_id)) | theirs
        with suppress(Refused):
            self.engine.review(self.run_id, decision | changes)


def scenario(world: World, code: Code) -> None:
    harness = CallerHarness(world, reviewers=["curator", "registrar", "Curator", ODD_NAME])
    with harness.store, running_inline():
        graph, decide = harness.graph(), code.load().decide
        days = world.vary("days", [], rare_days()) or [world.choose("day", DAYS)]
        for number, day in enumerate(days):
            if number:
                world.note("", "the same process takes a decision on another run", Lane.OUTSIDE)
            live(harness, graph, decide, replace(day, run_id=day.run_id + "+" * number))


def rare_days() -> Table[list[Day]]:
    """One process lives through them all, and a failure is told with one."""
    singles = {
        f"your reviewer {'approves' if day.approve else 'rejects'} revision {day.revision}"
        f" (unusual day {number})": [day]
        for number, day in enumerate(RARE_DAYS, 1)
    }
    return Table(singles | {"one process takes many decisions": RARE_DAYS}, combined=True)


def live(harness: CallerHarness, graph: Any, decide: Callable[..., object], day: Day) -> None:
    world, engine, run_id = harness.world, harness.engine, day.run_id
    harness.notes_writes, harness.on_write = False, lambda event: None
    engine.start(run_id, QUESTION)
    engine.plan(run_id), engine.invoke(run_id), engine.plan(run_id)
    for number in range(1, day.revision):
        engine.revise(run_id, f"Closed for {number} days.")
    harness.pause(graph, run_id)
    harness.clock.advance(1)
    mine = decision_for(engine.review_request(run_id), day.approve)
    mine |= {"reviewer": day.reviewer, "tick": harness.clock.now()}
    rival = Rival(harness, graph, run_id, mine)
    for move in day.before:
        # The label of one of the usual days has told the story already.
        rival.act(move, tell=day not in DAYS.values())
    calls, at_a_resume, in_the_node = (
        iter(range(MOST_CALLS)),
        [*day.at_a_resume],
        [*day.in_the_node],
    )

    def before_a_call(certain: list[str]) -> None:
        if next(calls, None) is None:
            world.fail(ENDS, f"decide is still going after {MOST_CALLS} calls")
        rival.may_act(certain)

    def sends(what: str, thread: str) -> None:
        before_a_call(at_a_resume if what == WatchedGraph.RESUME else [])
        world.note("decide", f"sends {what}")

    def reviews(_: str, decision: object) -> None:
        fields = decision if isinstance(decision, dict) else {}
        changed = sorted(name for name in mine if repr(fields.get(name)) != repr(mine[name]))
        what = f"Engine.review gets a decision with another {' and '.join(changed) or 'shape'}"
        world.require(UNTOUCHED, not changed and decision == mine, what)
        rival.may_act(in_the_node, in_the_node=True)

    harness.notes_writes, harness.on_review = True, reviews
    harness.on_write = lambda event: harness.clock.advance(99 if day.late else 0)
    reader = ReadOnlyEngine(engine, lambda: before_a_call([]))
    answer = decide(reader, WatchedGraph(graph, sends), run_id, dict(mine))
    world.note("decide", f"returns {answer!r}")
    _judge(world, engine.load(run_id), Decision(**mine), answer, rival.was_stale)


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

"""A desk on the real Engine, and broken ones that each keep one thing where a restart loses it.

No graph runs here. The checkpoints are only the set of threads that LangGraph would know.
"""

from types import SimpleNamespace

from handrail.engine import (
    QUESTION,
    REVIEWER,
    Budget,
    Engine,
    Job,
    ManualClock,
    Phase,
    Store,
    drive,
)
from handrail.explore import World


class DeskError(LookupError):
    """What a broken desk raises."""


class Lab:
    def __init__(self, world: World, kind: type["Desk"], store: Store) -> None:
        self._world, self._kind, self._store = world, kind, store
        self._clock = ManualClock(kind.first_tick)
        self._threads: set[str] = set()
        self._desk: Desk | None = None

    def restart(self) -> SimpleNamespace:
        if self._desk is not None:
            self._desk.dead = True
        self._world.note("lab", "starts a new process")
        kind = self._kind
        engine = Engine(
            store=self._store, budget=kind.budget, clock=self._clock, reviewers=[kind.reviewer]
        )
        desk = self._desk = kind(self._world, engine, self._threads)
        # Only its calls, so that a test must tell desks apart by what they do.
        return SimpleNamespace(ask=desk.ask, revise=desk.revise, decide=desk.decide)

    def lose_checkpoints(self) -> None:
        self._world.note("lab", "loses the checkpoints")
        self._threads.clear()

    def wait_past_deadline(self) -> None:
        self._world.note("lab", "waits past the deadline")
        self._clock.advance(100)

    def job(self, run_id: str) -> Job | None:
        return self._store.load(run_id)


class Desk:
    question, reviewer, budget, first_tick = QUESTION, REVIEWER, Budget(), 5

    def __init__(self, world: World, engine: Engine, threads: set[str]) -> None:
        self.dead = False
        self._world, self._engine, self._threads = world, engine, threads
        self._asked: set[str] = set()
        self._revised: set[str] = set()
        self._decided: set[str] = set()

    def ask(self, run_id: str) -> None:
        self._ensure_alive()
        self._engine.start(run_id, self.question)
        for move in (self._engine.plan, self._engine.invoke, self._engine.plan):
            move(run_id)
        self._threads.add(run_id)
        self._asked.add(run_id)
        self._world.note("desk", f"ask({run_id!r})")

    def revise(self, run_id: str, text: str) -> None:
        self._ensure_alive()
        self._engine.revise(run_id, text)
        self._revised.add(run_id)
        self._world.note("desk", f"revise({run_id!r}, ...)")

    def decide(self, run_id: str, revision: int, approve: bool) -> bool:
        self._ensure_alive()
        job = self._engine.store.load(run_id)
        said = self._unknown() if job is None else self._decide(job, revision, approve)
        if said:
            self._decided.add(run_id)
        self._world.note("desk", f"decide({run_id!r}, {revision!r}, {approve!r}) says {said}")
        return said

    def _unknown(self) -> bool:
        return False

    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        if job.phase is not Phase.REVIEW:
            return False
        decision = {"revision": revision, "digest": job.digest, "approve": approve}
        decision |= {"reviewer": self.reviewer, "tick": self._engine.clock.now()}
        return drive(self._engine, job.run_id, lambda _: decision).decision is not None

    def _ensure_alive(self) -> None:
        if self.dead:
            raise RuntimeError("that desk's process is dead; use the one that restart() returned")


class OtherRightDesk(Desk):
    """Differs in all that the task leaves open."""

    question, reviewer, first_tick = "What does a ticket cost?", "registrar", 0
    budget = Budget(review_ticks=60)


class KnowsOnlyItsOwnRuns(Desk):
    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        return job.run_id in self._asked and super()._decide(job, revision, approve)


class RaisesForEarlierRuns(Desk):
    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        if job.phase is Phase.REVIEW and job.run_id not in self._asked:
            raise DeskError(f"this process has never heard of {job.run_id!r}")
        return super()._decide(job, revision, approve)


class RefusesEarlierRunsInTime(Desk):
    """Stops a late run as it should, yet takes no good decision on an earlier process's run."""

    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        known = job.run_id in self._asked or self._engine.clock.now() > job.deadline
        return known and super()._decide(job, revision, approve)


class KnowsWhatItRevised(Desk):
    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        known = job.run_id in self._asked | self._revised
        return known and super()._decide(job, revision, approve)


class TripsOnOldCheckpoints(Desk):
    """Cannot resume an earlier process's thread, but rebuilds a lost one from the Engine."""

    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        known = job.run_id in self._asked or job.run_id not in self._threads
        late = self._engine.clock.now() > job.deadline
        return (known or late) and super()._decide(job, revision, approve)


class RestartsTheDeadline(Desk):
    def __init__(self, world: World, engine: Engine, threads: set[str]) -> None:
        super().__init__(world, engine, threads)
        self._born = engine.clock.now()

    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        clock = self._engine.clock
        if job.deadline < clock.now() <= self._born + job.budget.review_ticks:
            self._engine.clock = ManualClock(max(job.deadline, job.drafted_at))
        said = super()._decide(job, revision, approve)
        self._engine.clock = clock
        return said


class NeedsItsCheckpoints(Desk):
    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        return job.run_id not in self._threads or super()._decide(job, revision, approve)


class DropsOnlyGoodDecisions(Desk):
    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        good = job.phase is Phase.REVIEW and revision == job.revision
        good = good and self._engine.clock.now() <= job.deadline
        lost = job.run_id not in self._threads
        return (good and lost) or super()._decide(job, revision, approve)


class DropsTheFirstDecision(Desk):
    """The first decision on a lost thread only starts it again, and a good one is thanked for."""

    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        lost = job.run_id not in self._threads and job.phase is Phase.REVIEW
        self._threads.add(job.run_id)
        if lost and self._engine.clock.now() <= job.deadline:
            return revision == job.revision
        return super()._decide(job, revision, approve)


class CachesItsCheckpoints(DropsOnlyGoodDecisions):
    """Misses the checkpoints only of runs that an earlier process asked."""

    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        kind = Desk if job.run_id in self._asked else DropsOnlyGoodDecisions
        return kind._decide(self, job, revision, approve)


class ThanksAnyone(Desk):
    def _unknown(self) -> bool:
        return True


class ForgetsTheDecision(Desk):
    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        forgotten = job.decision is not None and job.run_id not in self._decided
        return forgotten or super()._decide(job, revision, approve)


class ForgetsOnlyTheDecision(ForgetsTheDecision):
    """Still refuses a second decision that names the wrong revision."""

    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        if revision != job.revision:
            return Desk._decide(self, job, revision, approve)
        return super()._decide(job, revision, approve)


class ForgetsTheDecisionInTime(ForgetsTheDecision):
    """Looks at the deadline first, and so refuses a second decision that is late."""

    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        kind = Desk if self._engine.clock.now() > job.deadline else ForgetsTheDecision
        return kind._decide(self, job, revision, approve)


class ForgetsTheRevision(Desk):
    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        if job.run_id not in self._revised and revision in range(1, job.revision):
            revision = job.revision
        return super()._decide(job, revision, approve)

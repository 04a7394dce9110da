"""A desk on the real Engine, and six that each keep one thing where a restart loses it.

No graph runs here. The checkpoints are only the set of threads that LangGraph would know.
"""

from handrail.engine import (
    QUESTION,
    REVIEWER,
    Engine,
    Job,
    ManualClock,
    Phase,
    Store,
    drive,
)
from handrail.explore import World


class Lab:
    def __init__(self, world: World, kind: type["Desk"], store: Store) -> None:
        self._world, self._kind, self._store = world, kind, store
        self._clock = ManualClock(5)
        self._threads: set[str] = set()
        self._desk: Desk | None = None

    def restart(self) -> "Desk":
        if self._desk is not None:
            self._desk.dead = True
        self._world.note("lab", "starts a new process")
        engine = Engine(store=self._store, clock=self._clock)
        self._desk = self._kind(self._world, engine, self._threads)
        return self._desk

    def lose_checkpoints(self) -> None:
        self._world.note("lab", "loses the checkpoints")
        self._threads.clear()

    def wait_past_deadline(self) -> None:
        self._world.note("lab", "waits past the deadline")
        self._clock.advance(100)

    def job(self, run_id: str) -> Job | None:
        return self._store.load(run_id)


class Desk:
    def __init__(self, world: World, engine: Engine, threads: set[str]) -> None:
        self.dead = False
        self._world, self._engine, self._threads = world, engine, threads
        self._asked: set[str] = set()
        self._revised: set[str] = set()
        self._decided: set[str] = set()

    def ask(self, run_id: str) -> None:
        self._ensure_alive()
        self._engine.start(run_id, QUESTION)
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
        decision |= {"reviewer": REVIEWER, "tick": self._engine.clock.now()}
        return drive(self._engine, job.run_id, lambda _: decision).decision is not None

    def _ensure_alive(self) -> None:
        if self.dead:
            raise RuntimeError("that desk's process is dead; use the one that restart() returned")


class KnowsOnlyItsOwnRuns(Desk):
    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        return job.run_id in self._asked and super()._decide(job, revision, approve)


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


class ThanksAnyone(Desk):
    def _unknown(self) -> bool:
        return True


class ForgetsTheDecision(Desk):
    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        forgotten = job.decision is not None and job.run_id not in self._decided
        return forgotten or super()._decide(job, revision, approve)


class ForgetsTheRevision(Desk):
    def _decide(self, job: Job, revision: int, approve: bool) -> bool:
        if job.run_id not in self._revised and revision in range(1, job.revision):
            revision = job.revision
        return super()._decide(job, revision, approve)

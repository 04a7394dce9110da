"""Where the pure rules meet the store, the clock, the planner and the tools.

Each method loads the job, asks a rule for the next move and saves it. The Engine itself
remembers nothing between calls, so a new one on the same store carries on where this one died.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from handrail.engine import authority, museum, work
from handrail.engine.clock import Clock, ManualClock
from handrail.engine.errors import Reason, Refused, TryAgain
from handrail.engine.job import Budget, Event, Job, Phase
from handrail.engine.proposals import is_text
from handrail.engine.store import Store
from handrail.engine.transitions import Move

Planner = Callable[[Job], object]
Tool = Callable[[str], object]


class Engine:
    """Runs jobs one move at a time. Every argument left out is a museum fixture."""

    def __init__(
        self,
        planner: Planner | None = None,
        tools: Mapping[str, Tool] | None = None,
        store: Store | None = None,
        budget: Budget | None = None,
        clock: Clock | None = None,
        reviewers: Collection[str] | None = None,
    ) -> None:
        if isinstance(reviewers, str):
            raise TypeError(f"reviewers is a collection of names: write [{reviewers!r}]")
        self.planner = museum.museum_planner if planner is None else planner
        self.tools: dict[str, Tool] = {"lookup": museum.lookup} if tools is None else dict(tools)
        self.store = Store() if store is None else store
        self.budget = Budget() if budget is None else budget
        self.clock = ManualClock(5) if clock is None else clock
        self.reviewers = frozenset([museum.REVIEWER] if reviewers is None else reviewers)

    def start(self, run_id: str, question: str) -> Job:
        """Create a job. Asking the same question under the same id again is harmless."""
        if not _is_run_id(run_id):
            raise Refused(Reason.BAD_TEXT, "a run id must be one line of printable text")
        authority.require_text("a question", question)
        job = Job(run_id, question, self.budget)
        if self._save(Move(job, "started", "starts the job")):
            return job
        existing = self.load(run_id)
        if existing.question != question:
            raise Refused(Reason.RUN_EXISTS, f"{run_id!r} already holds another question")
        return existing

    def load(self, run_id: str) -> Job:
        job = self.store.load(run_id) if _is_run_id(run_id) else None
        if job is None:
            raise Refused(Reason.UNKNOWN_RUN, f"there is no run {run_id!r}")
        return job

    def history(self, run_id: str) -> tuple[Event, ...]:
        return self.store.history(self.load(run_id).run_id)

    def plan(self, run_id: str) -> Job:
        """Pay for one planner step, ask the planner, and weigh what it proposes."""
        job = self.load(run_id)
        if job.phase is not Phase.ACTIVE:
            return job
        paid = work.pay_for_step(job)
        while self._save(paid) and paid.job.phase is Phase.ACTIVE:
            job = paid.job
            try:
                proposal = self.planner(job)
            except TryAgain as why:
                paid = work.pay_for_step(job, after=str(why))
            except Exception as error:
                return self._settle(work.stop_for_error(job, "planner_error", error))
            else:
                now = self.clock.now()
                return self._settle(work.weigh_proposal(job, proposal, self.tools, now))
        return self.load(run_id)

    def invoke(self, run_id: str) -> Job:
        """Mark the reserved call as started, make it, and keep its result."""
        job = self.load(run_id)
        lookup = job.pending
        if job.phase is not Phase.RESERVED or lookup is None:
            return job
        marked = work.mark_call(job, lookup)
        if not self._save(marked) or marked.job.phase is Phase.STOPPED:
            return self.load(run_id)
        try:
            result = self.tools[lookup.tool](lookup.topic)
        except Exception as error:
            return self._settle(work.stop_for_error(marked.job, "tool_error", error))
        return self._settle(work.keep_result(marked.job, lookup, result))

    def review_request(self, run_id: str) -> dict[str, Any]:
        """What a reviewer must see to decide. It writes nothing, so it is safe to repeat."""
        job = self.load(run_id)
        authority.require_review(job)
        events = self.store.events_of_kind(run_id, "review_refused")
        refusals = [event.detail for event in events if event.version == job.version]
        return {
            "simulation": True,
            "revision": job.revision,
            "digest": job.digest,
            "draft": job.draft,
            "deadline": job.deadline,
            "refused": refusals[-1] if refusals else None,
        }

    def review(self, run_id: str, decision: object) -> Job:
        """Take a person's decision, if it is about this exact draft and in time."""
        return self._apply(
            run_id, "review", lambda job, now: authority.review(job, decision, self.reviewers, now)
        )

    def revise(self, run_id: str, text: str) -> Job:
        """Replace the draft, which makes every decision about the old one stale."""
        return self._apply(run_id, "revise", lambda job, now: authority.revise(job, text, now))

    def finalize(self, run_id: str) -> Job:
        """Turn an approval into a receipt, once."""
        return self._apply(run_id, "finalize", authority.finalize)

    def _apply(self, run_id: str, call: str, rule: Callable[[Job, int], Move | None]) -> Job:
        # Whoever loses a race goes round again, and is judged against what the winner left.
        while True:
            job = self.load(run_id)
            try:
                move = rule(job, self.clock.now())
            except Refused as refusal:
                event = self._event(job, f"{call}_refused", refusal.reason.value)
                if self.store.note(job, event):
                    raise
                continue
            if move is None:
                return job
            if self._save(move):
                return move.job

    def _settle(self, move: Move) -> Job:
        """Save the result of a call. If someone else moved the job meanwhile, theirs stands."""
        return move.job if self._save(move) else self.load(move.job.run_id)

    def _save(self, move: Move) -> bool:
        return self.store.commit(move.job, self._event(move.job, move.kind, move.detail))

    def _event(self, job: Job, kind: str, detail: str) -> Event:
        return Event(kind, detail, job.version, job.phase, self.clock.now())


def _is_run_id(value: object) -> bool:
    return is_text(value) and value.isprintable()

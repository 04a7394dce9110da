"""The steps that people take at the desk. The Engine judges; the desk says what came of it.

Bare LangGraph takes a resume for an unknown or finished thread without a word. So each step
here starts from the Engine's job, and reads its outcome from the Engine's job.
"""

import secrets
from dataclasses import dataclass
from enum import StrEnum

from handrail.engine import FINAL, Engine, Job, Phase, Refused
from handrail.labs.desk.checkpoints import Checkpoints
from handrail.labs.desk.thread import carry_on


class Why(StrEnum):
    """Why a step was refused, beside the Engine's own reasons."""

    NO_DRAFT = "no_draft"
    ALREADY_DECIDED = "already_decided"
    FINISHED = "finished"
    DEADLINE = "deadline"


@dataclass(frozen=True)
class Outcome:
    """The job as a step left it, and why the step was refused, if it was."""

    job: Job
    refused: str | None = None


class Desk:
    """Whoever makes a Desk must see to it that only one process at a time uses its thread."""

    def __init__(self, engine: Engine, checkpoints: Checkpoints) -> None:
        self.engine = engine
        self.checkpoints = checkpoints

    def ask(self, question: str, run_id: str | None = None) -> Outcome:
        if run_id is None:
            run_id = self._unused_id()
        return self.resume(self.engine.start(run_id, question).run_id)

    def resume(self, run_id: str) -> Outcome:
        job = self.engine.load(run_id)
        if job.phase not in FINAL:
            # The Engine looks at the deadline before it looks at an answer, so any closes the run.
            closing = {"overdue": True} if self.overdue(job) else None
            carry_on(self.engine, self.checkpoints, run_id, closing)
        return Outcome(self.engine.load(run_id))

    def revise(self, run_id: str, text: str) -> Outcome:
        if refusal := self._not_waiting(run_id):
            return refusal
        self.engine.revise(run_id, text)
        return self.resume(run_id)

    def decide(self, run_id: str, revision: int, reviewer: str, approve: bool) -> Outcome:
        """`revision` is the one that the reviewer was shown, and is never filled in for them."""
        if refusal := self._not_waiting(run_id):
            return refusal
        decision = {
            # A checkpoint holds 64 bits. A wider number is as stale as 0, which no draft has.
            "revision": revision if revision.bit_length() < 64 else 0,
            # A run has one digest for each revision. If theirs is not this one, it is refused.
            "digest": self.engine.load(run_id).digest,
            "reviewer": reviewer,
            "approve": approve,
            "tick": self.engine.clock.now(),
        }
        carry_on(self.engine, self.checkpoints, run_id, decision)
        job = self.engine.load(run_id)
        if job.phase is Phase.REVIEW:
            return Outcome(job, self.engine.review_request(run_id)["refused"])
        if job.phase is Phase.STOPPED or job.decision is None or vars(job.decision) != decision:
            return Outcome(job, _why_closed(job))
        return Outcome(job)

    def overdue(self, job: Job) -> bool:
        waiting = job.phase in (Phase.REVIEW, Phase.APPROVED)
        return waiting and self.engine.clock.now() > job.deadline

    def _not_waiting(self, run_id: str) -> Outcome | None:
        job = self.engine.load(run_id)
        if job.phase in (Phase.ACTIVE, Phase.RESERVED):
            # Drafting now and deciding in the same breath would approve words that nobody saw.
            return Outcome(job, Why.NO_DRAFT)
        if job.phase is Phase.REVIEW and not self.overdue(job):
            return None
        job = self.resume(run_id).job
        return Outcome(job, _why_closed(job))

    def _unused_id(self) -> str:
        # Not a counter, so that a command aimed at the wrong folder finds no run of that name.
        while True:
            run_id = f"run-{secrets.token_hex(3)}"
            try:
                self.engine.load(run_id)
            except Refused:
                return run_id


def _why_closed(job: Job) -> Why:
    if job.stop_reason is None:
        return Why.ALREADY_DECIDED
    return Why.DEADLINE if job.stop_reason.startswith("deadline") else Why.FINISHED

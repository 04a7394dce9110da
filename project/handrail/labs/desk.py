"""The review desk: the Engine and its graph, saved in a folder, with one process for each step.

LangGraph accepts a resume for an unknown or finished thread without an error. So each step
reads the Engine's job before it runs the graph, and again afterwards to learn the result.
"""

import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol

from handrail.engine import FINAL, REVIEWER, Engine, Job, Phase, Refused, Store, StoreError
from handrail.files import Locked, file_lock, replacing
from handrail.runner.guard import tracing_off
from handrail.runner.interpreter import offer_reference

__all__ = [
    "CHECKPOINTS",
    "REVIEWERS",
    "STORE",
    "Checkpoints",
    "Desk",
    "DeskError",
    "DeskReason",
    "NoDesk",
    "StepResult",
    "missed_deadline",
    "open_desk",
]

STORE = "engine.sqlite"
CHECKPOINTS = "checkpoints.sqlite"
LOCK = "turn.lock"
LOCK_WAIT_SECONDS = 60
REVIEWERS = (REVIEWER, "registrar")


class DeskReason(StrEnum):
    """The desk's reasons for refusing a step. The Engine's own are in `Reason`."""

    NO_DRAFT = "no_draft"
    ALREADY_DECIDED = "already_decided"
    FINISHED = "finished"
    DEADLINE = "deadline"


@dataclass(frozen=True)
class StepResult:
    """The job as a step left it, and why the step was refused, if it was."""

    job: Job
    refused: str | None = None


class Checkpoints(Protocol):
    """Where the graph's checkpoints are kept. `kept_as` is where unusable ones were moved to."""

    kept_as: Path | None

    def saver(self) -> AbstractContextManager[Any]:
        """Open a LangGraph checkpointer for the length of the block."""

    def set_aside(self) -> None:
        """Move the checkpoints out of the way, so that the next saver starts empty."""


class Desk:
    """The steps that people take on a run. One process at a time may use it: see `open_desk`."""

    def __init__(self, engine: Engine, checkpoints: Checkpoints) -> None:
        self.engine = engine
        self.checkpoints = checkpoints

    def ask(self, question: str, run_id: str | None = None) -> StepResult:
        """Start a run and take it to its draft. Asking again under one id starts no second run."""
        run_id = self._unused_id() if run_id is None else run_id
        return self.resume(self.engine.start(run_id, question).run_id)

    def resume(self, run_id: str) -> StepResult:
        """Run a job until it waits for a decision or ends. An overdue job is stopped."""
        job = self.engine.load(run_id)
        if job.phase not in FINAL:
            # The Engine checks the deadline before it reads an answer, so any answer stops the run.
            self._run_graph(run_id, {"overdue": True} if self.overdue(job) else None)
        return StepResult(self.engine.load(run_id))

    def revise(self, run_id: str, text: str) -> StepResult:
        """Replace a waiting draft with its next revision."""
        if refusal := self._refuse_unless_waiting(run_id):
            return refusal
        self.engine.revise(run_id, text)
        return self.resume(run_id)

    def decide(self, run_id: str, revision: int, reviewer: str, approve: bool) -> StepResult:
        """Approve or reject a draft. `revision` must be the one that the reviewer was shown."""
        if refusal := self._refuse_unless_waiting(run_id):
            return refusal
        decision = {
            # A checkpoint holds 64 bits. A wider number is as stale as 0, which no draft has.
            "revision": revision if revision.bit_length() < 64 else 0,
            # Filling this in is safe: each revision has one digest, and a stale one is refused.
            "digest": self.engine.load(run_id).digest,
            "reviewer": reviewer,
            "approve": approve,
            "tick": self.engine.clock.now(),
        }
        self._run_graph(run_id, decision)
        job = self.engine.load(run_id)
        if job.phase is Phase.REVIEW:
            return StepResult(job, self.engine.review_request(run_id)["refused"])
        if job.phase is Phase.STOPPED or job.decision is None or vars(job.decision) != decision:
            return StepResult(job, _why_closed(job))
        return StepResult(job)

    def overdue(self, job: Job) -> bool:
        """Whether the job still waits, although its deadline has passed."""
        waiting = job.phase in (Phase.REVIEW, Phase.APPROVED)
        return waiting and self.engine.clock.now() > job.deadline

    def _refuse_unless_waiting(self, run_id: str) -> StepResult | None:
        job = self.engine.load(run_id)
        if job.phase in (Phase.ACTIVE, Phase.RESERVED):
            # To draft and decide in one step would approve words that nobody has read.
            return StepResult(job, DeskReason.NO_DRAFT)
        if job.phase is Phase.REVIEW and not self.overdue(job):
            return None
        job = self.resume(run_id).job
        return StepResult(job, _why_closed(job))

    def _unused_id(self) -> str:
        # Not a counter, so that a command aimed at the wrong folder finds no run of that name.
        while True:
            run_id = f"run-{secrets.token_hex(3)}"
            try:
                self.engine.load(run_id)
            except Refused:
                return run_id

    def _run_graph(self, run_id: str, answer: dict[str, Any] | None) -> None:
        """Run the job until it waits or ends. If it waits and there is an answer, deliver that."""
        try:
            self._invoke(run_id, answer)
        except StoreError:
            raise
        except Exception:
            # A damaged checkpoint can surface as any error at all. Every Engine call is safe to
            # repeat, so try once without the file; an error that it did not cause comes again.
            self.checkpoints.set_aside()
            self._invoke(run_id, answer)

    def _invoke(self, run_id: str, answer: dict[str, Any] | None) -> None:
        tracing_off()
        offer_reference()
        from langchain_core.runnables import RunnableConfig
        from langgraph.types import Command

        from langgraph_migration import build_graph

        config: RunnableConfig = {
            "configurable": {"thread_id": run_id},
            "recursion_limit": 64,
            "max_concurrency": 1,
        }
        with self.checkpoints.saver() as saver:
            graph = build_graph(self.engine, saver)
            # Fresh input works whether the checkpoint is current, behind or gone. It also drops an
            # answer that a killed process left in the checkpoint, and that was never confirmed.
            state = graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config, durability="sync")
            if answer is not None and "__interrupt__" in state:
                state = graph.invoke(Command(resume=answer), config, durability="sync")
        if "__interrupt__" not in state and self.engine.load(run_id).phase not in FINAL:
            # Only a damaged checkpoint can make the graph neither pause nor finish.
            raise RuntimeError(f"the graph left {run_id} unfinished")


def missed_deadline(job: Job) -> bool:
    """Whether the job was stopped by its deadline. A stop reason reads "cause: detail"."""
    return job.stop_reason is not None and job.stop_reason.partition(":")[0] == "deadline"


def _why_closed(job: Job) -> DeskReason:
    if job.stop_reason is None:
        return DeskReason.ALREADY_DECIDED
    return DeskReason.DEADLINE if missed_deadline(job) else DeskReason.FINISHED


class DeskError(Exception):
    """The folder cannot be used as it is. The message says what to do."""


class NoDesk(DeskError):
    """The folder holds no desk, because nothing has been asked in it yet."""


class WallClock:
    """A clock whose tick is a second since 1970, and so means the same in every process."""

    def now(self) -> int:
        return int(time.time())


class CheckpointFile:
    """The graph's checkpoints in SQLite. The Engine holds every fact, so this file may be lost."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.kept_as: Path | None = None

    @contextmanager
    def saver(self) -> Iterator[Any]:
        # Imported here, so that the steps that only read need no LangGraph.
        from langgraph.checkpoint.sqlite import SqliteSaver

        # LangGraph writes its checkpoints from a thread of its own.
        with closing(sqlite3.connect(self.path, check_same_thread=False)) as connection:
            yield SqliteSaver(connection)

    def set_aside(self) -> None:
        self.kept_as = self.path.with_name(f"{self.path.name}.unusable")
        for suffix in ("-wal", "-shm", ""):
            part = Path(f"{self.path}{suffix}")
            if part.exists():
                part.replace(f"{self.kept_as}{suffix}")


@contextmanager
def open_desk(folder: Path, create: bool = False, **engine_options: Any) -> Iterator[Desk]:
    """Lock and check the desk in a folder, and yield it. Raises DeskError if it is unusable."""
    path = folder / STORE
    if folder.exists() and not folder.is_dir():
        raise DeskError(f"{folder} is a file. Name a folder with --dir.")
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    elif not path.exists() and not (folder / CHECKPOINTS).exists():
        raise NoDesk(f"there is no desk in {folder}")
    busy = f"another process has had the desk for {LOCK_WAIT_SECONDS} seconds. Try again later."
    try:
        # A LangGraph thread cannot serve two callers at once.
        with file_lock(folder / LOCK, LOCK_WAIT_SECONDS, busy), _open_store(path) as store:
            store.verify()
            options = {"clock": WallClock(), "reviewers": REVIEWERS, **engine_options}
            yield Desk(Engine(store=store, **options), CheckpointFile(folder / CHECKPOINTS))
    except Locked as error:
        raise DeskError(str(error)) from error
    except StoreError as error:
        raise DeskError(
            f"{str(error).removesuffix('.')}.\nThe file is left as it was. "
            "Put back a copy that this release can read, or start another desk with --dir."
        ) from error


def _open_store(path: Path) -> Store:
    if not path.exists():
        if path.with_name(CHECKPOINTS).exists():
            raise DeskError(
                f"the Engine store {path} is missing, and checkpoints cannot replace it. "
                "Put it back, or start another desk with --dir."
            )
        # Made under another name, so that no kill leaves an empty file under this one.
        with replacing(path, path.with_name(f"{path.name}.new")) as draft:
            Store(draft).close()
    # SQLite would take a file of no bytes, or of one, for a new database and write over it.
    if path.stat().st_size < 2:
        raise StoreError(f"cannot use {path} as an Engine store: it is damaged (it is empty)")
    return Store(path)

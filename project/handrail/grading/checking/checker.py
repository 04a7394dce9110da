"""Checks each stored file that has no verdict yet, on all cores."""

import os
import queue
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Self, TypeVar

from handrail.course.catalogue import COURSE, Exercise, Needs
from handrail.course.errors import UsageError
from handrail.course.status import status_without_running
from handrail.explore.story import format_steps
from handrail.grading.checking.sandbox import NoSandbox, Sandbox, open_sandbox
from handrail.grading.checking.staging import fingerprints
from handrail.grading.folder import GradingFolder
from handrail.grading.scoring.scorer import kept_rules, partial_credit
from handrail.grading.store import STARTER
from handrail.runner.command import Runner
from handrail.runner.interpreter import Blocked, require_langchain, require_langgraph
from handrail.runner.tasks import Check
from handrail.runner.verdict import GARBLED, Status, Verdict
from handrail.shell import handrail_command

T = TypeVar("T")
# An exercise, and the digest of a file for it.
Job = tuple[Exercise, str]


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _with_double_wall_time(check: Check) -> Check:
    """The check with twice the wall-clock time. Processor time does not depend on load."""
    return replace(check, limits=replace(check.limits, wall=check.limits.wall * 2))


class RunnerPool:
    """Runs `jobs` checks at once on warm workers, and holds few others in memory.

    `deadline` is the time.monotonic() at which to give up.
    """

    def __init__(self, sandbox: Sandbox | None, jobs: int, deadline: float | None = None) -> None:
        self._sandbox = sandbox
        self._deadline = deadline
        self._jobs = jobs
        prefixes = [sandbox.command, sandbox.command_with_reference] if sandbox else [()]
        # A runner starts no process until it has a check, and the last one used is the warmest.
        self._runners: list[Runner] = []
        self._idle = {prefix: queue.LifoQueue[Runner]() for prefix in prefixes}
        for prefix in prefixes * jobs:
            self._runners.append(Runner(prefix=prefix, sandboxed=bool(sandbox)))
            self._idle[prefix].put(self._runners[-1])
        self._threads = ThreadPoolExecutor(jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        # All are told before any is waited for, so that a second Ctrl-C leaves no check running.
        for runner in self._runners:
            runner.cancel()
        for runner in self._runners:
            runner.close()

    def run(self, checks: Iterable[tuple[T, Check]]) -> Iterator[tuple[T, Verdict]]:
        """Yield each verdict as it comes, with the label that its check came with."""
        waiting = iter(checks)
        running: dict[Future[Verdict], T] = {}
        while (left := self._time_left()) is None or left > 0:
            for label, check in islice(waiting, 2 * self._jobs - len(running)):
                running[self._threads.submit(self._run_one, check)] = label
            if not running:
                return
            for future in wait(running, left, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

    def _time_left(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()

    def _run_one(self, check: Check) -> Verdict:
        idle = self._idle[self._sandbox.prefix(check) if self._sandbox else ()]
        runner = idle.get()
        try:
            return runner.run(self._sandbox.locate(check) if self._sandbox else check)
        finally:
            idle.put(runner)


class SandboxMode(StrEnum):
    AUTO = "auto"
    REQUIRE = "require"
    OFF = "off"


@dataclass(frozen=True)
class CheckOptions:
    """How to run the checks. `private` are paths that learners' code must not see.

    `memory_mb` takes the place of each check's own cap on memory.
    """

    sandbox: SandboxMode = SandboxMode.AUTO
    jobs: int = field(default_factory=core_count)
    fresh: bool = False
    deadline: float | None = None
    private: Sequence[Path] = ()
    memory_mb: int | None = None


class ClassChecker:
    """Brings the stored verdicts up to date with the stored files and with the course.

    Making one sets up the sandbox, and `warnings` says what the machine lacks. Its length is the
    number of files to check. Then call `run`.
    """

    def __init__(self, folder: GradingFolder, options: CheckOptions) -> None:
        self.warnings: list[str] = []
        self._folder, self._store, self._options = folder, folder.store, options
        self._exercises = [work for work in folder.assignment if isinstance(work, Exercise)]
        self._blocked: dict[str, str] = {}
        pythons = [sys.executable, *self._graph_python()]
        self._block_without_langchain()
        self._checks = fingerprints(self._exercises)
        for checks in self._checks.values() if options.fresh else ():
            self._store.forget_verdicts(checks)
        self._store.remember("checks", self._checks)
        self._jobs = [job for exercise in self._exercises for job in self._jobs_for(exercise)]
        self._stage = folder.private / "stage"
        self.sandbox = self._open_sandbox(pythons)

    def __len__(self) -> int:
        return len(self._jobs)

    def run(self, advance: Callable[[], object] = lambda: None) -> list[str]:
        """Check what is unchecked, and save each verdict as it comes. Returns more warnings."""
        try:
            with RunnerPool(self.sandbox, self._options.jobs, self._options.deadline) as pool:
                self._check_all(pool, self._jobs, advance)
                starters = [
                    (each, STARTER) for each in self._exercises if self._needs_starter(each)
                ]
                self._check_all(pool, starters, lambda: None)
                warnings = list(self._block_broken_checks(pool))
        finally:
            shutil.rmtree(self._stage, ignore_errors=True)
        self._store.remember("blocked", self._blocked)
        return warnings

    def _check_all(
        self, pool: RunnerPool, jobs: Sequence[Job], advance: Callable[[], object]
    ) -> None:
        to_retry = []
        for job, verdict in pool.run((job, self._check(job)) for job in jobs):
            if verdict.retryable:
                to_retry.append(job)
            else:
                self._save(job, verdict, advance)
        for job, verdict in pool.run(
            (job, _with_double_wall_time(self._check(job))) for job in to_retry
        ):
            self._save(job, verdict, advance)

    def _needs_starter(self, exercise: Exercise) -> bool:
        """Whether the starter must be checked now, to measure someone's partial credit."""
        checks = self._checks[exercise.name]
        if exercise.name in self._blocked or self._store.verdict(checks, STARTER):
            return False
        return any(map(kept_rules, self._store.failures(checks)))

    def _graph_python(self) -> list[str]:
        names = [each.name for each in self._exercises if each.needs is Needs.GRAPH]
        try:
            return [require_langgraph()] if names else []
        except Blocked as blocked:
            why = "it needs LangGraph, which the grading machine does not have"
            self._blocked |= dict.fromkeys(names, why)
            self.warnings.append(
                "Framework exercises will be left `blocked`, with no score, until you grade "
                f"again with LangGraph. {blocked}"
            )
            return []

    def _block_without_langchain(self) -> None:
        names = [each.name for each in self._exercises if each.needs_langchain]
        try:
            if names and not self._blocked:
                require_langchain()
        except Blocked as blocked:
            why = "it needs langchain, which the grading machine does not have"
            self._blocked |= dict.fromkeys(names, why)
            self.warnings.append(
                f"Left `blocked`, with no score, until you grade again with langchain: "
                f"{', '.join(names)}. {blocked}"
            )

    def _jobs_for(self, exercise: Exercise) -> Iterator[Job]:
        if exercise.name not in self._blocked:
            for digest in self._store.unchecked(exercise.name, self._checks[exercise.name]):
                if not status_without_running(exercise, self._store.content(digest)):
                    yield exercise, digest

    def _open_sandbox(self, pythons: list[str]) -> Sandbox | None:
        why = "--sandbox is off."
        if self._options.sandbox is not SandboxMode.OFF:
            shutil.rmtree(self._stage, ignore_errors=True)
            modules = [module.folder for module in self._folder.course.modules]
            private = [self._folder.path, *modules, *self._options.private]
            try:
                return open_sandbox(self._stage, self._exercises, pythons, private)
            except NoSandbox as reason:
                if self._options.sandbox is SandboxMode.REQUIRE:
                    raise UsageError(f"there is no sandbox: {reason}") from reason
                why = str(reason)
        self.warnings.append(
            f"No sandbox, so learners' code can read and change whatever you can: {why}"
        )
        return None

    def _check(self, job: Job) -> Check:
        exercise, digest = job
        source = exercise.starter.read_bytes() if digest == STARTER else self._store.content(digest)
        check = exercise.full_check(source)
        limits = replace(check.limits, memory_mb=self._options.memory_mb or check.limits.memory_mb)
        return replace(check, every_rule=True, limits=limits)

    def _save(self, job: Job, verdict: Verdict, advance: Callable[[], object]) -> None:
        exercise, digest = job
        if not _is_well_formed(verdict):
            verdict = GARBLED
        if verdict.status is Status.BLOCKED:
            self._blocked[exercise.name] = "LangGraph does not load on the grading machine"
        else:
            self._store.save_verdict(self._checks[exercise.name], digest, verdict)
        advance()

    def _block_broken_checks(self, pool: RunnerPool) -> Iterator[str]:
        """Block each exercise that nobody passed and whose own solution fails here too."""
        trusted = set(self._store.setting("trusted", [])) & set(self._checks.values())
        trials = (
            (each, _with_double_wall_time(each.full_check(each.solution.read_bytes())))
            for each in self._exercises
            if self._checks[each.name] not in trusted
            and each.name not in self._blocked
            and each.solution.exists()
            and self._store.nobody_passed(self._checks[each.name])
        )
        for exercise, verdict in pool.run(trials):
            if verdict.passed:
                trusted.add(self._checks[exercise.name])
            else:
                self._store.forget_verdicts(self._checks[exercise.name])
                self._blocked[exercise.name] = "its checks do not work on the grading machine"
                yield (
                    f"{exercise.name} is left `blocked`, because its own solution does not pass "
                    f"here: {verdict.message}\nSee: {_verify_command(exercise)}"
                )
        self._store.remember("trusted", sorted(trusted))


def _verify_command(exercise: Exercise) -> str:
    root = exercise.module.folder.parent
    course: list[str | Path] = [] if root.resolve() == COURSE else ["--course", root]
    return handrail_command("verify", exercise.name, *course)


def _is_well_formed(verdict: Verdict) -> bool:
    """Whether a verdict can be scored and shown. The learner's process may have garbled it."""
    try:
        for story in verdict.stories:
            format_steps(story.steps)
        partial_credit(1, verdict, Verdict(Status.FAILED, ""))
        rules = [*verdict.rules, *(story.rule for story in verdict.stories)]
        causes = filter(None, [verdict.cause, *(story.cause for story in verdict.stories)])
        texts = [verdict.message, *verdict.exercised, *(cause.text for cause in causes)]
        texts += [text for rule in rules for text in (rule.name, rule.text, rule.see)]
        texts += [story.schedule for story in verdict.stories]
        return all(isinstance(text, str) for text in texts) and all(r.weight >= 0 for r in rules)
    except (TypeError, AttributeError, ArithmeticError):
        return False

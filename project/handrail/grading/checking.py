"""Brings the store's verdicts up to date with its files and with the course."""

import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from handrail.course.catalogue import Exercise, Needs
from handrail.course.errors import UsageError
from handrail.course.status import is_untouched
from handrail.explore.story import format_steps
from handrail.grading.batch import Batch, cores, may_be_the_machine, with_patience
from handrail.grading.credit import kept_rules, partial_credit
from handrail.grading.folder import GradingFolder
from handrail.grading.sandbox import NoSandbox, Sandbox, open_sandbox
from handrail.grading.staging import fingerprints
from handrail.grading.store import STARTER
from handrail.runner.interpreter import Blocked, require_langgraph
from handrail.runner.tasks import Check
from handrail.runner.verdict import Status, Verdict

Job = tuple[Exercise, str]


class Isolation(StrEnum):
    AUTO = "auto"
    REQUIRE = "require"
    OFF = "off"


@dataclass(frozen=True)
class Options:
    """`private` are paths that learners' code must not see, wherever they lie."""

    isolation: Isolation = Isolation.AUTO
    jobs: int = field(default_factory=cores)
    fresh: bool = False
    deadline: float | None = None
    private: Sequence[Path] = ()


class Checking:
    """Making one looks the machine over, and `warnings` says what it lacks. Then call `run`."""

    def __init__(self, folder: GradingFolder, options: Options) -> None:
        self.warnings: list[str] = []
        self._folder, self._store, self._options = folder, folder.store, options
        self._exercises = [work for work in folder.assignment if isinstance(work, Exercise)]
        self._blocked: dict[str, str] = {}
        pythons = [sys.executable, *self._graph_python()]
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
            with Batch(self.sandbox, self._options.jobs, self._options.deadline) as batch:
                self._judge(batch, self._jobs, advance)
                starters = [
                    (each, STARTER) for each in self._exercises if self._needs_starter(each)
                ]
                self._judge(batch, starters, lambda: None)
                warnings = list(self._doubt_what_nobody_passed(batch))
        finally:
            shutil.rmtree(self._stage, ignore_errors=True)
        self._store.remember("blocked", self._blocked)
        return warnings

    def _judge(self, batch: Batch, jobs: Sequence[Job], advance: Callable[[], object]) -> None:
        doubtful = []
        for job, verdict in batch.run((job, self._check(job)) for job in jobs):
            if may_be_the_machine(verdict):
                doubtful.append(job)
            else:
                self._save(job, verdict, advance)
        for job, verdict in batch.run((job, with_patience(self._check(job))) for job in doubtful):
            self._save(job, verdict, advance)

    def _needs_starter(self, exercise: Exercise) -> bool:
        """Partial credit is measured from the starter: it is checked once someone may get any."""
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

    def _jobs_for(self, exercise: Exercise) -> Iterator[Job]:
        if exercise.name not in self._blocked:
            for digest in self._store.unchecked(exercise.name, self._checks[exercise.name]):
                if not is_untouched(exercise, self._store.content(digest)):
                    yield exercise, digest

    def _open_sandbox(self, pythons: list[str]) -> Sandbox | None:
        why = "--sandbox is off."
        if self._options.isolation is not Isolation.OFF:
            shutil.rmtree(self._stage, ignore_errors=True)
            modules = [module.folder for module in self._folder.course.modules]
            private = [self._folder.path, *modules, *self._options.private]
            try:
                return open_sandbox(self._stage, self._exercises, pythons, private)
            except NoSandbox as reason:
                if self._options.isolation is Isolation.REQUIRE:
                    raise UsageError(f"there is no sandbox: {reason}") from reason
                why = str(reason)
        self.warnings.append(
            f"No sandbox, so learners' code can read and change whatever you can: {why}"
        )
        return None

    def _check(self, job: Job) -> Check:
        exercise, digest = job
        source = exercise.starter.read_bytes() if digest == STARTER else self._store.content(digest)
        return replace(exercise.check(source), every_rule=True)

    def _save(self, job: Job, verdict: Verdict, advance: Callable[[], object]) -> None:
        exercise, digest = job
        if not _is_usable(verdict):
            verdict = Verdict(Status.ERROR, "your code interfered with its check's verdict")
        if verdict.status is Status.BLOCKED:
            self._blocked[exercise.name] = "LangGraph does not load on the grading machine"
        else:
            self._store.save_verdict(self._checks[exercise.name], digest, verdict)
        advance()

    def _doubt_what_nobody_passed(self, batch: Batch) -> Iterator[str]:
        """If the course's own solution fails here too, the fault is not the learners'."""
        trusted = set(self._store.setting("trusted", [])) & set(self._checks.values())
        trials = (
            (each, with_patience(each.check(each.solution.read_bytes())))
            for each in self._exercises
            if self._checks[each.name] not in trusted
            and each.name not in self._blocked
            and each.solution.exists()
            and self._store.nobody_passed(self._checks[each.name])
        )
        for exercise, verdict in batch.run(trials):
            if verdict.passed:
                trusted.add(self._checks[exercise.name])
            else:
                self._store.forget_verdicts(self._checks[exercise.name])
                self._blocked[exercise.name] = "its checks do not work on the grading machine"
                yield (
                    f"{exercise.name} is left `blocked`, because its own solution does not pass "
                    f"here: {verdict.message}\nSee: handrail verify {exercise.name}"
                )
        self._store.remember("trusted", sorted(trusted))


def _is_usable(verdict: Verdict) -> bool:
    """A verdict comes out of the learner's process. A garbled one must not stop the class."""
    try:
        for story in verdict.stories:
            format_steps(story.steps)
        partial_credit(1, verdict, Verdict(Status.FAILED, ""))
        rules = [*verdict.rules, *(story.rule for story in verdict.stories)]
        return isinstance(verdict.message, str) and all(rule.weight >= 0 for rule in rules)
    except (TypeError, AttributeError, ArithmeticError):
        return False

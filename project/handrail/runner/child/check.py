"""Inside the child: explores a learner's code with an exercise's checks.py."""

import importlib
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from handrail.explore import BadSchedule, Outcome, Report, Rule, Scenario, World, explore, replay
from handrail.explore.causes import likely_cause
from handrail.explore.code import Code, DidNotLoad, NotText
from handrail.explore.tracebacks import describe
from handrail.files import replacing
from handrail.runner.child.limits import Confinement
from handrail.runner.child.parallel import ParallelRuns
from handrail.runner.child.tampering import Snapshot, has_handle, replaced_method, way_in
from handrail.runner.interpreter import offer_reference
from handrail.runner.tasks import Check
from handrail.runner.verdict import Flag, Status, Verdict, encode_verdict, with_hidden

_STATUS = {
    Outcome.PASSED: Status.PASSED,
    Outcome.FAILED: Status.FAILED,
    Outcome.NOT_DETERMINISTIC: Status.FAILED,
    Outcome.OUT_OF_TIME: Status.TIMEOUT,
}


class _Replaced(BaseException):
    """Ends the search, which would take an Exception for the learner's own."""


def run_check(check: Check, confinement: Confinement) -> Verdict:
    """Run an exercise's checks, and then its hidden checks if the task names any."""
    verdict = _run_checks(check, confinement)
    if check.hidden is None or not (verdict.passed or verdict.stories):
        return verdict
    hidden = replace(check, checks=str(Path(check.checks).with_name(check.hidden)))
    return with_hidden(verdict, _run_checks(hidden, confinement))


def _run_checks(check: Check, confinement: Confinement) -> Verdict:
    """Load the checks and the learner's file, and run one schedule or search them all."""
    try:
        checks = _load_checks(Path(check.checks))
    except Exception as error:
        message = (
            f"{Path(check.checks).name} does not load: {describe(error)}\n"
            "This is a bug in the course, and not in your code. Report it."
        )
        return Verdict(Status.ERROR, message)
    rules = tuple(checks.RULES)
    if check.may_use_reference:
        offer_reference()
    else:
        confinement.forbid_reference(Path(check.checks).parent)
    confinement.next_run()
    # A file that has a folder is someone's own program, which nobody is grading.
    graded = check.folder is None
    try:
        code = Code(check.source, check.filename, check.folder)
        if graded and (how := way_in(code.compiled)):
            return _tampered(how, rules)
        before = Snapshot() if graded and has_handle(code.compiled) else None
        code.require(checks.DEFINES)
    except DidNotLoad as problem:
        cause = likely_cause(problem.__cause__ or problem)
        flag = Flag.ENCODING if isinstance(problem, NotText) else None
        return Verdict(Status.ERROR, str(problem), rules=rules, cause=cause, flag=flag)
    if before and (name := before.changed(data_too=True)):
        return _tampered(f"changes {name}", rules)
    try:
        verdict = _judge(check, confinement, checks, code)
    except _Replaced as method:
        return _tampered(f"changes world.{method}", rules)
    if before and (name := before.changed()):
        return _tampered(f"changes {name}", rules)
    return verdict


def _tampered(how: str, rules: tuple[Rule, ...]) -> Verdict:
    message = (
        f"your code reaches into the check: it {how}. So the check cannot judge it. "
        "Take that out, and solve the task with your own functions."
    )
    return Verdict(Status.ERROR, message, rules=rules, flag=Flag.TAMPERED)


def _judge(check: Check, confinement: Confinement, checks: ModuleType, code: Code) -> Verdict:
    rules = tuple(checks.RULES)

    def scenario(world: World) -> None:
        confinement.next_run()
        checks.scenario(world, code)
        if method := replaced_method(world):
            raise _Replaced(method)

    def so_far(report: Report) -> None:
        if check.first_look is not None and report.faults == 1:
            # The full verdict does not depend on this one being read.
            with suppress(OSError), replacing(Path(check.first_look), sync=False) as draft:
                draft.write_text(encode_verdict(_verdict_of(report, rules)), encoding="utf-8")

    if check.schedule is not None:
        return _one_schedule(scenario, check.schedule, check.filename, rules)
    # A bound that was asked for is used as given; the exercise's own is the default.
    faults = checks.FAULTS if check.faults is None else check.faults
    slack = check.limits.total_wall / check.limits.total
    parallel = ParallelRuns(check.forks, confinement)
    started = (time.process_time(), time.monotonic())
    with closing(parallel):
        report = explore(
            scenario,
            faults,
            seconds=check.limits.total,
            every_rule=check.every_rule,
            source=check.filename,
            clock=lambda: max(
                time.process_time() + parallel.seconds - started[0],
                (time.monotonic() - started[1]) / slack,
            ),
            run_each=parallel.run_each if check.forks else map,
            so_far=so_far,
            merge=check.merge,
            look_ahead=parallel.look_ahead if check.forks else None,
        )
    # Under a lower bound than the exercise's own, some rules have no chance to be judged.
    unjudged = [f"`{rule.name}`" for rule in rules if rule.name not in report.exercised]
    if report.passed and unjudged and faults >= checks.FAULTS:
        message = (
            f"the check never got to judge {', '.join(unjudged)}, so this is no pass. Compare "
            "your code with the task. If it does all that the task asks, report a bug in the check."
        )
        return Verdict(
            Status.ERROR, message, report.schedules, faults, rules=rules, flag=Flag.UNJUDGED
        )
    return _verdict_of(report, rules)


def _load_checks(path: Path) -> ModuleType:
    """Import checks.py as part of a package, so that it can import the files beside it."""
    package = sys.modules["exercise"] = ModuleType("exercise")
    package.__path__ = [str(path.parent)]
    return importlib.import_module(f"exercise.{path.stem}")


def _verdict_of(report: Report, rules: tuple[Rule, ...]) -> Verdict:
    return Verdict(
        Status.FAILED if report.story else _STATUS[report.outcome],
        report.story.rule.text if report.story else str(report),
        report.schedules,
        report.faults,
        report.stories,
        rules,
        # A search that was cut short has not shown that any rule holds.
        () if report.outcome is Outcome.OUT_OF_TIME else tuple(sorted(report.exercised)),
        report.benign_passed,
        retryable=report.outcome is Outcome.OUT_OF_TIME and report.story is None,
    )


def _one_schedule(
    scenario: Scenario, schedule: str, filename: str, rules: tuple[Rule, ...]
) -> Verdict:
    try:
        world = replay(scenario, schedule, source=filename)
    except BadSchedule as misfit:
        return Verdict(Status.ERROR, str(misfit), rules=rules)
    if world.story is not None:
        return Verdict(Status.FAILED, world.story.rule.text, 1, stories=(world.story,), rules=rules)
    message = f"schedule {schedule} breaks no rule; no other was tried"
    return Verdict(Status.PASSED, message, 1, rules=rules, steps=tuple(world.steps))

"""Checks the chosen work, and reports the results as text, JSON or JUnit XML.

It is apart from the command's arguments so that the worker can start before these imports.
"""

import textwrap
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from handrail.cli.display import MENDABLE, headline, tally
from handrail.cli.terminal import Exit, exit_for, inert, paint, print_json
from handrail.course.catalogue import Exercise, Work
from handrail.course.errors import UsageError
from handrail.course.practice import Practice, SheetResult, grade
from handrail.course.status import (
    Checker,
    known_status,
    missing_verdict,
    named_or_current,
    unfinished_after,
)
from handrail.course.tracks import track_named
from handrail.course.workspace import Workspace, find_workspace
from handrail.explore.schedule import BadSchedule, parse_schedule
from handrail.reporting import Case, explain, explain_sheet, junit_xml, next_steps
from handrail.runner.command import Runner
from handrail.runner.verdict import Status, Verdict

_NOT_RUN = (Status.UNTOUCHED, Status.BLOCKED, Status.MISSING)


@dataclass(frozen=True)
class CheckedWork:
    """The result for one exercise or sheet. `message` is the whole explanation, with its story."""

    work: Work
    result: Verdict | SheetResult
    message: str

    @property
    def status(self) -> Status:
        return self.result.status


def check_and_report(options: Namespace, runner: Runner) -> Exit:
    workspace = find_workspace()
    course = workspace.course
    if options.junit and options.junit.suffix.lower() in (".py", ".toml", ".md"):
        raise UsageError(f"--junit would write over {options.junit}. Name a file such as out.xml.")
    named = [course.find(name) for name in options.names]
    modules = course.modules if options.all else [course.module(each) for each in options.module]
    in_modules = [work for module in modules for work in module.work]
    if not named and not in_modules:
        named = [named_or_current(workspace, None)]
    chosen = list(dict.fromkeys(named + in_modules))
    rerun = options.schedule is not None or options.debug
    if rerun:
        results = iter([_rerun(workspace, chosen, runner, options)])
    else:
        results = _check_each(workspace, chosen, named, runner)
    if options.json:
        checked = list(results)
        print_json({"results": [_as_json(each) for each in checked]})
    elif len(chosen) == 1:
        checked = list(results)
        _show_one(checked[0])
        if isinstance(chosen[0], Exercise) and checked[0].status is Status.PASSED and not rerun:
            print(f"\n{chosen[0].debrief}")
            _show_next_step(workspace, chosen[0])
    else:
        checked = _show_many(results)
    if options.junit:
        cases = (Case(c.work.module.folder.name, c.work.name, c.status, c.message) for c in checked)
        options.junit.parent.mkdir(parents=True, exist_ok=True)
        options.junit.write_bytes(junit_xml(cases))
    return exit_for(each.status for each in checked)


def _check_each(
    workspace: Workspace, chosen: list[Work], named: list[Work], runner: Runner
) -> Iterator[CheckedWork]:
    checker = Checker(workspace, runner)
    for work in chosen:
        if isinstance(work, Practice):
            sheet = grade(work, workspace.source(work))
            yield CheckedWork(work, sheet, explain_sheet(work, sheet))
        else:
            yield _exercise_result(work, checker.check(work, skip_untouched=work not in named))


def _rerun(
    workspace: Workspace, chosen: list[Work], runner: Runner, options: Namespace
) -> CheckedWork:
    """Run one exercise on one schedule, for --schedule and --debug. Nothing is recorded."""
    exercise = chosen[0]
    if len(chosen) != 1 or not isinstance(exercise, Exercise):
        raise UsageError("--schedule and --debug rerun one exercise. Name just that one.")
    if options.junit:
        raise UsageError("one schedule is no result to report. Leave out --junit.")
    schedule = "0" if options.schedule is None else options.schedule
    try:
        parse_schedule(schedule)
    except BadSchedule as error:
        raise UsageError(str(error)) from error
    source = workspace.source(exercise)
    if source is None:
        return _exercise_result(exercise, missing_verdict(exercise))
    task = replace(exercise.check(source), schedule=schedule)
    return _exercise_result(exercise, runner.debug(task) if options.debug else runner.run(task))


def _exercise_result(exercise: Exercise, verdict: Verdict) -> CheckedWork:
    return CheckedWork(exercise, verdict, explain(exercise, verdict))


def _as_json(checked: CheckedWork) -> dict[str, object]:
    result = checked.result
    entry = {"name": checked.work.name, "status": checked.status, "message": checked.message}
    if isinstance(result, Verdict):
        story = result.story
        rule, schedule = (story.rule.name, story.schedule) if story else (None, None)
        return {**entry, "schedules": result.schedules, "rule": rule, "schedule": schedule}
    shown = ("status", "score", "max_score", "answer", "message", "explanation")
    questions = [
        {"id": each.question.id} | {name: getattr(each, name) for name in shown}
        for each in result.questions
    ]
    scores = {"score": result.score, "max_score": result.max_score}
    return {**entry, "schedules": 0, **scores, "questions": questions}


def _show_one(checked: CheckedWork) -> None:
    print(headline(checked.status, checked.work.name, checked.message))
    match checked.work, checked.result:
        case Exercise() as exercise, Verdict() as verdict if verdict.status in MENDABLE:
            print(next_steps(exercise, verdict))


def _show_next_step(workspace: Workspace, exercise: Exercise) -> None:
    progress = workspace.progress
    statuses = {work: known_status(workspace, progress, work) for work in exercise.module.work}
    track = progress.track
    # Someone who works in a module outside their track is led through that module.
    within = track if track.has_module(exercise.module) else track_named(None)
    modules = filter(track.has_module, workspace.course.modules)
    later = [each for each in modules if each.number > exercise.module.number]
    if following := unfinished_after(statuses, exercise, within):
        print(f"\nNext: handrail read {following.name}")
    elif later:
        print(f"\nThat completes module {exercise.module.number}. ", end="")
        print(f"Next: handrail read {later[0].number}")


def _show_many(results: Iterator[CheckedWork]) -> list[CheckedWork]:
    """Print a story for each failure and a line for each pass, then what was not run."""
    checked = []
    for each in results:
        checked.append(each)
        if isinstance(each.work, Practice) and each.status is Status.FAILED:
            summary = f"{each.result.message}. For each answer: handrail check {each.work.name}"
            print(headline(each.status, each.work.name, summary))
        elif each.status in MENDABLE:
            _show_one(each)
            print(flush=True)
        elif each.status not in _NOT_RUN:
            print(headline(each.status, each.work.name, each.result.message), flush=True)
    for status in _NOT_RUN:
        _show_not_run(status, [each for each in checked if each.status is status])
    print(f"\n{tally({each.work: each.status for each in checked})}.")
    return checked


def _show_not_run(status: Status, group: list[CheckedWork]) -> None:
    for number, members in groupby(group, lambda each: each.work.module.number):
        names = ", ".join(each.work.name for each in members)
        print(f"{paint(status.upper(), status)} in module {number}: {names}")
    if status is Status.BLOCKED:
        for reason in dict.fromkeys(each.result.message for each in group):
            print(textwrap.indent(inert(reason), "  "))
    elif status is Status.MISSING and group:
        print("  `handrail start` puts missing files back.")

"""What `handrail check` checks, and how it reports to a person, a program and CI."""

import textwrap
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from handrail.cli.display import MENDABLE, headline, show_sheet, show_verdict, tally
from handrail.cli.exits import Exit, exit_for
from handrail.cli.terminal import inert, paint, print_json
from handrail.course.catalogue import Exercise, Work
from handrail.course.errors import UsageError
from handrail.course.practice import Practice, SheetResult, grade
from handrail.course.status import (
    Checker,
    known_status,
    missing,
    named_or_current,
    unfinished_after,
)
from handrail.course.workspace import Workspace, find_workspace
from handrail.explore.schedule import BadSchedule, parse_schedule
from handrail.reporting.text import explain, explain_sheet
from handrail.runner.command import Runner
from handrail.runner.verdict import Status, Verdict

_NOT_RUN = (Status.UNTOUCHED, Status.BLOCKED, Status.MISSING)


@dataclass(frozen=True)
class Checked:
    """`message` is all that a learner is told, and `fields` what a program gets besides."""

    work: Work
    result: Verdict | SheetResult
    message: str
    fields: dict[str, object]

    @property
    def status(self) -> Status:
        return self.result.status


def check(options: Namespace, runner: Runner) -> Exit:
    workspace = find_workspace()
    course = workspace.course
    if options.junit and options.junit.suffix.lower() in (".py", ".toml", ".md"):
        raise UsageError(f"--junit would write over {options.junit}. Name a file such as out.xml.")
    named = [course.find(name) for name in options.names]
    modules = course.modules if options.all else [course.module(each) for each in options.module]
    swept = [work for module in modules for work in module.work]
    if not named and not swept:
        named = [named_or_current(workspace, None)]
    chosen = list(dict.fromkeys(named + swept))
    rerun = options.schedule is not None or options.debug
    if rerun:
        results = iter([_rerun(workspace, chosen, runner, options)])
    else:
        results = _check_each(workspace, chosen, named, runner)
    if options.json:
        checked = list(results)
        print_json({"results": [_entry(each) for each in checked]})
    elif len(chosen) == 1:
        checked = list(results)
        _show(checked[0])
        if isinstance(chosen[0], Exercise) and checked[0].status is Status.PASSED and not rerun:
            print(f"\n{chosen[0].debrief}")
            _point_onward(workspace, chosen[0])
    else:
        checked = _show_many(results)
    if options.junit:
        # XML is slow to import, and most checks do without.
        from handrail.reporting.junit import Case, junit_xml

        cases = (Case(c.work.module.folder.name, c.work.name, c.status, c.message) for c in checked)
        options.junit.parent.mkdir(parents=True, exist_ok=True)
        options.junit.write_bytes(junit_xml(cases))
    return exit_for(each.status for each in checked)


def _check_each(
    workspace: Workspace, chosen: list[Work], named: list[Work], runner: Runner
) -> Iterator[Checked]:
    checker = Checker(workspace, runner)
    for work in chosen:
        if isinstance(work, Practice):
            yield _of_sheet(work, grade(work, workspace.source(work)))
        else:
            yield _of_exercise(work, checker.check(work, skip_untouched=work not in named))


def _rerun(workspace: Workspace, chosen: list[Work], runner: Runner, options: Namespace) -> Checked:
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
        return _of_exercise(exercise, missing(exercise))
    task = replace(exercise.check(source), schedule=schedule)
    return _of_exercise(exercise, runner.debug(task) if options.debug else runner.run(task))


def _of_exercise(exercise: Exercise, verdict: Verdict) -> Checked:
    story = verdict.story
    fields: dict[str, object] = {
        "schedules": verdict.schedules,
        "rule": story.rule.name if story else None,
        "schedule": story.schedule if story else None,
    }
    return Checked(exercise, verdict, explain(exercise, verdict), fields)


def _of_sheet(practice: Practice, sheet: SheetResult) -> Checked:
    shown = ("status", "score", "max_score", "answer", "message", "explanation")
    questions = [
        {"id": each.question.id} | {name: getattr(each, name) for name in shown}
        for each in sheet.questions
    ]
    fields = {"schedules": 0, "score": sheet.score, "max_score": sheet.max_score}
    return Checked(
        practice, sheet, explain_sheet(practice, sheet), fields | {"questions": questions}
    )


def _entry(checked: Checked) -> dict[str, object]:
    entry = {"name": checked.work.name, "status": checked.status, "message": checked.message}
    return entry | checked.fields


def _show(checked: Checked) -> None:
    match checked.work, checked.result:
        case Exercise() as exercise, Verdict() as verdict:
            show_verdict(exercise, verdict)
        case Practice() as practice, SheetResult() as sheet:
            show_sheet(practice, sheet)


def _point_onward(workspace: Workspace, exercise: Exercise) -> None:
    progress = workspace.progress
    statuses = {work: known_status(workspace, progress, work) for work in exercise.module.work}
    later = [each for each in workspace.course.modules if each.number > exercise.module.number]
    if following := unfinished_after(statuses, exercise):
        print(f"\nNext: handrail read {following.name}")
    elif later:
        print(f"\nThat completes module {exercise.module.number}. ", end="")
        print(f"Next: handrail read {later[0].number}")


def _show_many(results: Iterator[Checked]) -> list[Checked]:
    """A story for each failure, a line for each pass, and a line a module for what was not run."""
    checked = []
    for each in results:
        checked.append(each)
        if isinstance(each.work, Practice) and each.status is Status.FAILED:
            told = f"{each.result.message}. For each answer: handrail check {each.work.name}"
            print(headline(each.status, each.work.name, told))
        elif each.status in MENDABLE:
            _show(each)
            print(flush=True)
        elif each.status not in _NOT_RUN:
            print(headline(each.status, each.work.name, each.result.message), flush=True)
    for status in _NOT_RUN:
        _show_not_run(status, [each for each in checked if each.status is status])
    print(f"\n{tally({each.work: each.status for each in checked})}.")
    return checked


def _show_not_run(status: Status, group: list[Checked]) -> None:
    for number, members in groupby(group, lambda each: each.work.module.number):
        names = ", ".join(each.work.name for each in members)
        print(f"{paint(status.upper(), status)} in module {number}: {names}")
    if status is Status.BLOCKED:
        for reason in dict.fromkeys(each.result.message for each in group):
            print(textwrap.indent(inert(reason), "  "))
    elif status is Status.MISSING and group:
        print("  `handrail start` puts missing files back.")

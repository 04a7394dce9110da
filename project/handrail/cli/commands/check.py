"""Explore what can go wrong with your code, and show the shortest way that it does."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from handrail.cli.exits import Exit, exit_for
from handrail.cli.showing import show_verdict
from handrail.cli.terminal import print_json
from handrail.course.catalogue import Exercise
from handrail.course.errors import UsageError
from handrail.course.standing import Checker, missing, next_exercise
from handrail.course.telling import explain
from handrail.course.workspace import Workspace, find_workspace
from handrail.explore.schedule import BadSchedule, parse_schedule
from handrail.runner.runner import Runner
from handrail.runner.verdict import Verdict


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: your next exercise")
    parser.add_argument("--module", type=int, metavar="N", help="check a whole module")
    parser.add_argument("--all", action="store_true", help="check the whole course")
    parser.add_argument("--json", action="store_true", help="print the results for programs")
    parser.add_argument("--schedule", metavar="S", help="rerun one story; this records no pass")
    parser.add_argument("--debug", action="store_true", help="let prints and breakpoint() work")


def run(options: Namespace) -> Exit:
    workspace = find_workspace()
    named = [workspace.course.exercise(name) for name in options.names]
    swept = _swept(workspace, options)
    if not named and not swept:
        named = [next_exercise(workspace) or workspace.course.exercises[-1]]
    exercises = list(dict.fromkeys(named + swept))
    rerun = options.schedule is not None or options.debug
    if rerun and len(exercises) != 1:
        raise UsageError("--schedule and --debug rerun one exercise. Name just that one.")
    verdicts = {}
    with Runner() as runner:
        checker = Checker(workspace, runner)
        for exercise in exercises:
            if rerun:
                verdict = _rerun(workspace, exercise, runner, options)
            else:
                verdict = checker.check(exercise, skip_untouched=exercise not in named)
            verdicts[exercise] = verdict
            if not options.json:
                show_verdict(exercise, verdict)
                if verdict.passed and len(exercises) == 1 and not rerun:
                    print(f"\n{exercise.debrief}")
    if options.json:
        print_json({"results": [_entry(*pair) for pair in verdicts.items()]})
    return exit_for(verdict.status for verdict in verdicts.values())


def _swept(workspace: Workspace, options: Namespace) -> list[Exercise]:
    if options.module is not None:
        return workspace.course.module(options.module).exercises
    return workspace.course.exercises if options.all else []


def _rerun(workspace: Workspace, exercise: Exercise, runner: Runner, options: Namespace) -> Verdict:
    schedule = "0" if options.schedule is None else options.schedule
    try:
        parse_schedule(schedule)
    except BadSchedule as error:
        raise UsageError(str(error)) from error
    source = workspace.source(exercise)
    if source is None:
        return missing(exercise)
    check = replace(exercise.check(source), schedule=schedule)
    return runner.debug(check) if options.debug else runner.run(check)


def _entry(exercise: Exercise, verdict: Verdict) -> dict[str, object]:
    story = verdict.story
    return {
        "name": exercise.name,
        "status": verdict.status,
        "message": explain(exercise, verdict),
        "schedules": verdict.schedules,
        "rule": story.rule.name if story else None,
        "schedule": story.schedule if story else None,
    }

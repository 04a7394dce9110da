"""Show the reference solution, or a practice sheet's rubrics and keys."""

import textwrap
from argparse import ArgumentParser, Namespace

from handrail.cli.terminal import Exit, confirm, inert, paint
from handrail.course.catalogue import Exercise
from handrail.course.errors import UsageError
from handrail.course.practice import Practice, Question, QuestionResult, grade
from handrail.course.practice.answers import as_text
from handrail.course.status import known_status, named_or_current
from handrail.course.workspace import Workspace, find_workspace
from handrail.files import read_text
from handrail.runner.verdict import Status


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="default: what you are working on")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask first")


def run(options: Namespace) -> Exit:
    workspace = find_workspace()
    work = named_or_current(workspace, options.name)
    if isinstance(work, Practice):
        return _show_sheet(workspace, work, options.yes)
    return _show_exercise(workspace, work, options.yes)


def _show_exercise(workspace: Workspace, exercise: Exercise, confirmed: bool) -> Exit:
    if not exercise.solution.is_file():
        raise UsageError(
            "this copy of the course was handed out without solutions. Ask your instructor, or "
            f"try: handrail hint {exercise.name}"
        )
    passed = known_status(workspace, workspace.progress, exercise) is Status.PASSED
    if not (
        passed or confirmed or confirm(f"{exercise.name} has not passed yet. Show its solution?")
    ):
        print(f"Not shown. Add --yes to see it, or try: handrail hint {exercise.name}")
        return Exit.FAILED
    print(read_text(exercise.solution), end="")
    return Exit.OK


def _show_sheet(workspace: Workspace, practice: Practice, confirmed: bool) -> Exit:
    if not any(each.model_answer or each.key is not None for each in practice.questions):
        raise UsageError(
            "this copy of the course was handed out without keys or model answers. "
            "Your instructor has them: hand the sheet in with `handrail submit`."
        )
    sheet = grade(practice, workspace.source(practice))
    if sheet.status in (Status.ERROR, Status.MISSING):
        raise UsageError(sheet.message)
    for result in sheet.questions:
        if result.question.model_answer:
            _show_written(result)
    keyed = [each for each in sheet.questions if each.question.key is not None]
    unsolved = sum(each.status is not Status.PASSED for each in keyed)
    if (
        unsolved
        and not confirmed
        and not confirm(f"Choices and predictions not yet right: {unsolved}. Show keys?")
    ):
        print(f"No key is shown. Add --yes, or try: handrail read {practice.module.number}")
        return Exit.OK
    for result in keyed:
        _show_key(result.question)
    return Exit.OK


def _show_written(result: QuestionResult) -> None:
    question = result.question
    print(f"{paint(question.id, 'heading')}: {question.ask}")
    if not result.answer:
        print("  Write your own answer first. Then its rubric and a model answer appear here.\n")
        return
    rubric = "\n".join(f"[{item.points}] {item.text}" for item in question.rubric)
    parts = {
        "You wrote": inert(result.answer),
        "Rubric": rubric,
        "Model answer": question.model_answer,
    }
    for title, text in parts.items():
        print(f"  {title}:\n{textwrap.indent(text, '    ')}")
    print()


def _show_key(question: Question) -> None:
    print(f"{paint(question.id, 'heading')}: {as_text(question.key)}")
    print(textwrap.indent(question.explanation, "  "))

"""A practice sheet is sound when its keys are what real code prints, and earn full marks."""

from collections.abc import Iterator

from handrail.course.catalogue import Module, Needs
from handrail.course.practice import Kind, Practice, Question, grade, render_sheet, set_answers
from handrail.course.practice.answers import as_text, chosen, same_value
from handrail.course.verify.running import run_or_block
from handrail.runner.runner import Runner
from handrail.runner.tasks import Script
from handrail.runner.verdict import Status

_NEEDED = {
    Kind.CHOICE: ("key", "explanation"),
    Kind.VALUE: ("key", "explanation", "compute"),
    Kind.WRITTEN: ("rubric", "model_answer"),
    Kind.EVIDENCE: (),
}


def sheet_problems(module: Module, runner: Runner) -> Iterator[str]:
    practice = module.practice
    if practice is None:
        yield "the module has no practice.toml. Write one, as docs/writing-exercises.md describes."
        return
    for question in practice.questions:
        yield from (f"{question.id}: {problem}" for problem in _missing_parts(question))
    yield from _unanswerable(practice)
    for question in practice.questions:
        if question.compute and question.key is not None:
            yield from (f"{question.id}: {each}" for each in _wrong_key(module, question, runner))


def _missing_parts(question: Question) -> Iterator[str]:
    for field in _NEEDED[question.kind]:
        if getattr(question, field) in (None, "", ()):
            yield f"a {question.kind} question needs `{field}`. Add it."
    total = sum(item.points for item in question.rubric)
    if question.rubric and total != question.points:
        yield f"the rubric's points add up to {total}. Make that {question.points}."


def _unanswerable(practice: Practice) -> Iterator[str]:
    keys = {each.id: as_text(each.key) for each in practice.questions if each.key is not None}
    for result in grade(practice, set_answers(practice, render_sheet(practice), keys)).questions:
        if result.question.id in keys and result.status is not Status.PASSED:
            yield f"{result.question.id}: its own key is graded {result.status}. Change the key."


def _wrong_key(module: Module, question: Question, runner: Runner) -> Iterator[str]:
    assert question.key is not None
    script = Script((question.compute,), "compute", needs_graph=module.needs is Needs.GRAPH)
    verdict = run_or_block(runner, script)
    if not verdict.passed:
        yield f"`compute` does not run: {verdict.message}"
        return
    printed = verdict.output[0].strip()
    if question.kind is Kind.CHOICE:
        agrees = chosen(question, printed.splitlines()) == question.key
    else:
        agrees = same_value(question.key, printed)
    if not agrees:
        yield f"the key is {as_text(question.key)!r}, but `compute` prints {printed!r}. Mend one."

"""Verifies a course: runs its exercises, lessons and practice sheets, and reports what is wrong.

Each `*_problems` function yields one sentence for each problem, which says how to mend it.
"""

import json
import os
import queue
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from handrail.authoring.mistakes import read_mistakes
from handrail.authoring.normal_form import normal_form
from handrail.authoring.scaffold import course_with
from handrail.course import markdown
from handrail.course.catalogue import HINTS, Course, Exercise, Module, Needs, Reference, load_course
from handrail.course.errors import CourseError
from handrail.course.imports import missing_from_sandbox
from handrail.course.pages import Links, Page, file_of
from handrail.course.practice import Kind, Practice, Question, grade, render_sheet, set_answers
from handrail.course.practice.answers import as_text, chosen, same_value
from handrail.course.tracks import TRACKS, track_problems
from handrail.explore import Rule
from handrail.files import read_text, write_atomically
from handrail.reporting import explain
from handrail.runner.command import Runner
from handrail.runner.interpreter import Blocked
from handrail.runner.tasks import Script, Task
from handrail.runner.verdict import Status, Verdict

FEWEST_MISTAKES = 3

_REQUIRED_QUESTION_FIELDS = {
    Kind.CHOICE: ("key", "explanation"),
    Kind.VALUE: ("key", "explanation", "compute"),
    Kind.WRITTEN: ("rubric", "model_answer"),
    Kind.EVIDENCE: (),
}
_PRINT_DIAGRAMS = """
import json
print(json.dumps({name: [each.svg(), each.text()] for name, each in DIAGRAMS.items()}))
"""
_REDRAW = "Run: handrail verify --redraw"

Inspection = Callable[[Runner], Iterable[str]]


@dataclass(frozen=True)
class Finding:
    """The problems of one lesson, sheet or exercise. `blocked` says why it could not be run."""

    subject: str
    problems: tuple[str, ...] = ()
    blocked: str = ""


def verify(
    modules: Sequence[Module],
    exercises: Sequence[Exercise],
    redraw: bool = False,
    shared: bool = False,
) -> Iterator[Finding]:
    """Yield a Finding for each module's lesson and practice sheet, and then for each exercise.

    The work runs on all cores. With `redraw`, the lessons' diagrams are written afresh first.
    With `shared`, what belongs to no module is verified too: the reference pages and the tracks.
    """
    inspections: dict[str, Inspection] = {}
    for module in modules:
        inspections[f"lesson {module.number}"] = partial(lesson_problems, module, redraw=redraw)
        inspections[f"practice sheet {module.number}"] = partial(sheet_problems, module)
    for exercise in exercises:
        inspections[exercise.name] = partial(exercise_problems, exercise)
    if shared:
        course = load_course()
        for reference in course.references.values():
            inspections[reference.file.name] = partial(reference_problems, reference)
        inspections[TRACKS.name] = lambda runner: track_problems(course)
    runners = [Runner() for _ in range(os.cpu_count() or 1)]
    idle: queue.SimpleQueue[Runner] = queue.SimpleQueue()
    for runner in runners:
        idle.put(runner)
    pool = ThreadPoolExecutor(len(runners))
    try:
        yield from pool.map(partial(_inspect, idle), inspections, inspections.values())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for runner in runners:
            runner.close()


def _inspect(idle: queue.SimpleQueue[Runner], subject: str, inspection: Inspection) -> Finding:
    runner = idle.get()
    problems: list[str] = []
    try:
        problems.extend(inspection(runner))
    except CourseError as error:
        problems.append(str(error))
    except FileNotFoundError as error:
        problems.append(f"{error.filename} is missing. Write it.")
    except Blocked as blocked:
        return Finding(subject, tuple(problems), str(blocked))
    finally:
        idle.put(runner)
    return Finding(subject, tuple(problems))


# Exercises


def exercise_problems(exercise: Exercise, runner: Runner) -> Iterator[str]:
    """Check that an exercise is complete, passes its right answers and catches its mistakes."""
    yield from _missing_parts(exercise)
    yield from _link_problems(exercise)
    yield from _import_problems(exercise)
    starter = _run(runner, exercise.full_check(exercise.starter.read_bytes()))
    if starter.story is None:
        yield f"starter.py must load and fail with a story. It gave: {_describe(exercise, starter)}"
    elif starter.story.rule.name in starter.hidden:
        yield "starter.py fails only the hidden checks. Make checks.py catch it too."
    yield from _unstated_rules(exercise, starter.rules)
    yield from _right_answer_problems(exercise, runner)
    yield from _mistake_problems(exercise, starter.rules, runner)


def _missing_parts(exercise: Exercise) -> Iterator[str]:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", exercise.name):
        yield "name the folder with small letters, digits and underscores"
    if len(exercise.hints) != HINTS or not all(exercise.hints):
        yield f"exercise.toml needs {HINTS} hints, from a nudge to nearly the answer"
    if not exercise.title or not exercise.debrief or exercise.points < 1:
        yield "exercise.toml needs a title, a debrief and at least one point"


def _import_problems(exercise: Exercise) -> Iterator[str]:
    for path in sorted(exercise.folder.glob("*.py")):
        for part in missing_from_sandbox(path.read_bytes()):
            yield f"{path.name} imports handrail.{part}, which a grader's sandbox lacks. Remove it."


def _unstated_rules(exercise: Exercise, rules: tuple[Rule, ...]) -> Iterator[str]:
    task = read_text(exercise.task)
    for rule in rules:
        if f"`{rule.name}`" not in task:
            yield f"README.md does not state the rule `{rule.name}`. Add it, in backticks."
        parts = exercise.module.parts_with(rule.see)
        if not parts:
            yield f"the rule `{rule.name}` points to {rule.see!r}. Name a heading of the lesson."
        elif len(parts) > 1:
            files = " and ".join(part.file.name for part in parts)
            yield f"the rule `{rule.name}` points to {rule.see!r}, in {files}. Rename one."


def _right_answer_problems(exercise: Exercise, runner: Runner) -> Iterator[str]:
    alternatives = sorted(exercise.folder.glob("alternatives/*.py"))
    if not alternatives:
        yield "alternatives/ needs a right solution that is written another way"
    first_with_form: dict[str, Path] = {}
    for path in (exercise.solution, *alternatives):
        source = path.read_bytes()
        verdict = _run(runner, exercise.full_check(source))
        if not verdict.passed:
            yield f"{path.name} must pass. It gave: {_describe(exercise, verdict)}"
            continue
        original = first_with_form.setdefault(normal_form(source), path)
        if original != path:
            yield (
                f"alternatives/{path.name} is the same program as {original.name}, apart from "
                "comments, layout, annotations and local names. Solve the task another way."
            )


def _mistake_problems(exercise: Exercise, rules: tuple[Rule, ...], runner: Runner) -> Iterator[str]:
    try:
        mistakes = read_mistakes(exercise)
    except CourseError as error:
        yield str(error)
        return
    if len(mistakes) < FEWEST_MISTAKES:
        yield f"an exercise needs at least {FEWEST_MISTAKES} mistakes. Add some to mistakes.toml."
    for mistake in mistakes:
        verdict = _run(runner, exercise.full_check(mistake.source.encode()))
        if verdict.story is None or verdict.story.rule.name != mistake.rule:
            yield (
                f"the mistake {mistake.name} must break `{mistake.rule}`. "
                f"It gave: {_describe(exercise, verdict)}"
            )
    for rule in rules:
        if not any(mistake.rule == rule.name for mistake in mistakes):
            yield f"the rule `{rule.name}` catches no mistake. Add one to mistakes.toml."


def _describe(exercise: Exercise, verdict: Verdict) -> str:
    return f"{verdict.status}, {explain(exercise, verdict)}"


# Lessons


def lesson_problems(module: Module, runner: Runner, redraw: bool = False) -> Iterator[str]:
    """Check a lesson's diagrams and links, and that its code prints what the page shows."""
    if not module.title or not module.summary:
        yield "module.toml needs a title and a summary"
    yield from _diagram_problems(module, runner, redraw)
    files = [part.file for part in module.parts]
    for stray in sorted(set(module.folder.glob("lesson_[0-9]*.md")) - set(files)):
        yield f"{stray.name} is not in the lesson. Number its parts from lesson_2.md, with no gap."
    for part in module.parts:
        if not part.is_whole_lesson and not markdown.title(read_text(part.file)):
            yield f"{part.file.name} has no title. Begin it with a line such as: # The title"
        yield from _link_problems(part)
        yield from _code_problems(part.file, module, runner)


def reference_problems(reference: Reference, runner: Runner) -> Iterator[str]:
    """Check a reference page's links, and that its code prints what the page shows."""
    yield from _link_problems(reference)
    yield from _code_problems(reference.file, None, runner)


def _code_problems(page: Path, module: Module | None, runner: Runner) -> Iterator[str]:
    fences = markdown.fences(read_text(page))
    examples = []
    for before, fence in pairwise([None, *fences]):
        assert fence is not None
        if fence.info == "python":
            examples.append((fence, ""))
        elif fence.info == "output" and before is not None and before.info == "python":
            examples[-1] = (before, fence.body)
        elif fence.info not in ("text", "console", "toml", "json"):
            yield (
                f"{page.name}:{fence.line}: mark this block python (it will be run), output (after "
                "a python block), text, console, toml or json"
            )
    # Blank lines in front make an error's line number the lesson's own.
    blocks = tuple("\n" * (code.line - 1) + code.body for code, _ in examples)
    verdict = _run(runner, _script(module, blocks, page.name))
    for (code, shown), printed in zip(examples, verdict.output, strict=False):
        if _trimmed(shown) != _trimmed(printed):
            yield f"{page.name}:{code.line}: the output block after this code must be:\n{printed}"
    if not verdict.passed:
        yield f"the code of {page.name} does not run: {verdict.message}"


def _diagram_problems(module: Module, runner: Runner, redraw: bool) -> Iterator[str]:
    source = module.folder / "diagrams.py"
    drawn: dict[str, list[str]] = {}
    if source.exists():
        verdict = _run(runner, _script(module, (read_text(source), _PRINT_DIAGRAMS), source.name))
        if not verdict.passed:
            yield f"diagrams.py does not run: {verdict.message}"
            return
        drawn = json.loads(verdict.output[-1])
    for picture in module.folder.glob("*.svg"):
        if picture.stem not in drawn:
            yield f"{picture.name} is not drawn by diagrams.py. Add it there, or delete it."
    for name, (svg, text) in drawn.items():
        picture = module.folder / f"{name}.svg"
        if redraw:
            write_atomically(picture, svg.encode())
        if not picture.exists() or read_text(picture) != svg:
            yield f"{picture.name} is not what diagrams.py draws. {_REDRAW}"
        yield from _text_version_problems(module, picture.name, text, redraw)


def _text_version_problems(module: Module, picture: str, text: str, redraw: bool) -> Iterator[str]:
    link = f"]({picture})"
    files = [part.file for part in module.parts if link in read_text(part.file)]
    for file in files or [module.lesson]:
        page = read_text(file)
        shown_at = page.find(link)
        fence = next((fence for fence in markdown.fences(page) if fence.start > shown_at), None)
        if shown_at < 0 or fence is None or fence.info != "text":
            yield f"{file.name} must show {picture}, followed by a text block for its text version"
        elif redraw:
            write_atomically(file, (page[: fence.start] + text + page[fence.end :]).encode())
        elif fence.body != text:
            where = f"{file.name}:{fence.line}"
            yield f"{where}: the text version of {picture} is out of date. {_REDRAW}"


def _trimmed(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().splitlines()]


# Practice sheets


def sheet_problems(module: Module, runner: Runner) -> Iterator[str]:
    """Check that each question of a practice sheet is complete, and that its key is right."""
    practice = module.practice
    if practice is None:
        yield "the module has no practice.toml. Write one, as docs/writing-exercises.md describes."
        return
    for question in practice.questions:
        yield from (f"{question.id}: {problem}" for problem in _missing_fields(question))
    yield from _rejected_keys(practice)
    for question in practice.questions:
        if question.compute and question.key is not None:
            yield from (f"{question.id}: {each}" for each in _wrong_key(module, question, runner))


def _missing_fields(question: Question) -> Iterator[str]:
    for field in _REQUIRED_QUESTION_FIELDS[question.kind]:
        if getattr(question, field) in (None, "", ()):
            yield f"a {question.kind} question needs `{field}`. Add it."
    total = sum(item.points for item in question.rubric)
    if question.rubric and total != question.points:
        yield f"the rubric's points add up to {total}. Make that {question.points}."


def _rejected_keys(practice: Practice) -> Iterator[str]:
    """Fill the sheet in with its own keys, and report each that is not graded as right."""
    keys = {each.id: as_text(each.key) for each in practice.questions if each.key is not None}
    for result in grade(practice, set_answers(practice, render_sheet(practice), keys)).questions:
        if result.question.id in keys and result.status is not Status.PASSED:
            yield f"{result.question.id}: its own key is graded {result.status}. Change the key."


def _wrong_key(module: Module, question: Question, runner: Runner) -> Iterator[str]:
    """Run the question's `compute`, and compare what it prints with the key."""
    assert question.key is not None
    verdict = _run(runner, _script(module, (question.compute,), "compute"))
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


# Shared by the three


def _link_problems(page: Page) -> Iterator[str]:
    file, links = file_of(page), Links(_course_of(page))
    pictures = [] if isinstance(page, Reference) else page.module.folder.glob("*.svg")
    picture_names = {picture.name for picture in pictures}
    for link in markdown.links(read_text(file)):
        if link in picture_names or link.startswith("https://"):
            continue
        target, anchor = links.follow(page, link)
        if target is None:
            yield (
                f"{file.name} links to {link}, which a workspace does not have. Link to a lesson, "
                "a task, a reference page or a picture of this module."
            )
        elif anchor and markdown.section(read_text(file_of(target)), anchor) is None:
            yield f"{file.name} links to {link}, but that page has no such heading. Mend the link."


def _course_of(page: Page) -> Course:
    """What a page may link to: the built-in course, and the modules that are beside its own."""
    if isinstance(page, Reference):
        return load_course()
    return course_with(page.module.folder.parent)


def _script(module: Module | None, blocks: tuple[str, ...], filename: str) -> Script:
    if module is None or module.needs is Needs.CORE:
        return Script(blocks, filename)
    return Script(blocks, filename, needs_graph=True, needs_langchain=module.uses_langchain)


def _run(runner: Runner, task: Task) -> Verdict:
    """Run a task. Raises Blocked if this machine cannot, which ends the subject's inspection."""
    verdict = runner.run(task)
    if verdict.status is Status.BLOCKED:
        raise Blocked(verdict.message)
    return verdict

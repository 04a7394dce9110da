"""An exercise is sound when its checks refuse wrong code for the right reason, and no other."""

import re
from collections.abc import Iterator
from pathlib import Path

from handrail.course import markdown
from handrail.course.catalogue import HINTS, Exercise
from handrail.course.files import read_text
from handrail.course.telling import explain
from handrail.course.verify.links import link_problems
from handrail.course.verify.running import run_or_block
from handrail.explore import Rule
from handrail.runner.runner import Runner
from handrail.runner.verdict import Verdict

FEWEST_MISTAKES = 3


def exercise_problems(exercise: Exercise, runner: Runner) -> Iterator[str]:
    def check(path: Path) -> Verdict:
        return run_or_block(runner, exercise.check(path.read_bytes()))

    mistakes = sorted(exercise.folder.glob("mistakes/*.py"))
    alternatives = sorted(exercise.folder.glob("alternatives/*.py"))
    yield from _missing_parts(exercise, len(mistakes), len(alternatives))
    yield from link_problems(exercise.task, exercise.module)

    starter = check(exercise.starter)
    if starter.story is None:
        yield f"starter.py must load and fail with a story. It gave: {_told(exercise, starter)}"
    rules = starter.rules
    yield from _unstated_rules(exercise, rules)

    for path in (exercise.solution, *alternatives):
        verdict = check(path)
        if not verdict.passed:
            yield f"{path.name} must pass. It gave: {_told(exercise, verdict)}"
        elif unjudged := [rule.name for rule in rules if rule.name not in verdict.exercised]:
            yield f"{path.name} is never judged by {unjudged}. Use world.require for each rule."

    named = {path: _caught_by(path) for path in mistakes}
    for path, rule_name in named.items():
        verdict = check(path)
        if rule_name is None:
            yield f"mistakes/{path.name} must end its docstring with `Caught by: RULE`"
        elif verdict.story is None or verdict.story.rule.name != rule_name:
            yield f"mistakes/{path.name} must break `{rule_name}`: {_told(exercise, verdict)}"
    for rule in rules:
        if rule.name not in named.values():
            yield f"the rule `{rule.name}` catches no mistake. Add one to mistakes/."


def _missing_parts(exercise: Exercise, mistakes: int, alternatives: int) -> Iterator[str]:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", exercise.name):
        yield "name the folder with small letters, digits and underscores"
    if len(exercise.hints) != HINTS or not all(exercise.hints):
        yield f"exercise.toml needs {HINTS} hints, from a nudge to nearly the answer"
    if not exercise.title or not exercise.debrief or exercise.points < 1:
        yield "exercise.toml needs a title, a debrief and at least one point"
    if mistakes < FEWEST_MISTAKES:
        yield f"mistakes/ needs at least {FEWEST_MISTAKES} plausible wrong solutions"
    if not alternatives:
        yield "alternatives/ needs a right solution that is written another way"


def _unstated_rules(exercise: Exercise, rules: tuple[Rule, ...]) -> Iterator[str]:
    task = read_text(exercise.task)
    sections = markdown.headings(read_text(exercise.module.lesson))
    for rule in rules:
        if f"`{rule.name}`" not in task:
            yield f"README.md does not state the rule `{rule.name}`. Add it, in backticks."
        if rule.see not in sections:
            yield f"the rule `{rule.name}` points to {rule.see!r}. Name a heading of the lesson."


def _caught_by(mistake: Path) -> str | None:
    found = re.search(r"^Caught by: ([\w-]+)$", read_text(mistake), re.MULTILINE)
    return found[1] if found else None


def _told(exercise: Exercise, verdict: Verdict) -> str:
    return f"{verdict.status}, {explain(exercise, verdict)}"

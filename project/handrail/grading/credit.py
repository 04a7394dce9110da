"""Partial credit: the share of an exercise's rules, by weight, that the code was seen to keep."""

import ast
import warnings

from handrail.course.catalogue import Exercise
from handrail.runner.verdict import Status, Verdict


def kept_rules(verdict: Verdict) -> list[str]:
    """Code that does nothing breaks no rule, so a rule counts only if it was put to the test."""
    broken = {story.rule.name for story in verdict.stories}
    if not (verdict.passed or (verdict.status is Status.FAILED and verdict.benign_passed)):
        return []
    names = [rule.name for rule in verdict.rules]
    return [name for name in names if name in verdict.exercised and name not in broken]


def credit(points: int, verdict: Verdict) -> float:
    if verdict.passed:
        return points
    # The explorer's own rules, such as no-error, join the total when they break.
    rules = {*verdict.rules, *(story.rule for story in verdict.stories)}
    kept = kept_rules(verdict)
    earned = sum(rule.weight for rule in rules if rule.name in kept)
    if not earned:
        return 0
    # Rounded down, and short of full marks even if the broken rule weighs nothing.
    hundredths = points * 100 * earned // sum(rule.weight for rule in rules)
    return min(hundredths, points * 100 - 1) / 100


def only_comments_differ(exercise: Exercise, source: bytes) -> bool:
    """A starter that is to be repaired keeps most rules already, and that is not the learner's."""
    starter = exercise.starter.read_bytes()
    if len(source) > len(starter) + 50_000:
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(source)) == ast.dump(ast.parse(starter))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False

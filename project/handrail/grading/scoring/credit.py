"""Works out partial credit: how far failing code has come from the starter.

A starter that is to be repaired keeps most rules already. Those earn nothing, and breaking one
costs its weight. The rules that the starter does not keep share the exercise's points.
"""

from dataclasses import dataclass

from handrail.runner.verdict import Status, Verdict


@dataclass(frozen=True)
class Credit:
    """A partial score, with the rules that the code `gained` and `lost` over the starter."""

    score: float
    gained: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()

    def __str__(self) -> str:
        gained = ", ".join(self.gained) or "none yet"
        lost = (
            f" Rules that it keeps and your code breaks count against you: {', '.join(self.lost)}."
        )
        return f"Credit is for rules gained over the starter: {gained}.{lost if self.lost else ''}"


def kept_rules(verdict: Verdict) -> list[str]:
    """The rules that were tested and not broken. Code that does nothing keeps none."""
    broken = {story.rule.name for story in verdict.stories}
    if not (verdict.passed or (verdict.status is Status.FAILED and verdict.benign_passed)):
        return []
    names = [rule.name for rule in verdict.rules]
    return [name for name in names if name in verdict.exercised and name not in broken]


def partial_credit(points: int, verdict: Verdict, starter: Verdict) -> Credit:
    """The credit for code that failed. `starter` is the same checks' verdict on the starter."""
    kept, given = kept_rules(verdict), kept_rules(starter)
    broken = [story.rule for story in verdict.stories]
    # The explorer's own rules, such as no-error, join the total when they break.
    to_gain = [rule for rule in dict.fromkeys([*verdict.rules, *broken]) if rule.name not in given]
    gained = [rule for rule in to_gain if rule.name in kept]
    lost = [rule for rule in broken if rule.name in given]
    earned = sum(rule.weight for rule in gained) - sum(rule.weight for rule in lost)
    hundredths = points * 100 * earned // sum(rule.weight for rule in to_gain) if earned > 0 else 0
    # Short of full marks, even if the broken rule weighs nothing.
    score = min(hundredths, max(points * 100 - 1, 0)) / 100
    return Credit(score, tuple(r.name for r in gained), tuple(r.name for r in lost))

"""Judges of replays: one with at most one flaw, and a right one in another style."""

from collections.abc import Callable
from enum import Enum

Run = dict[str, str]
STAGES = ("selection", "answer")


class Flaw(Enum):
    ANY_CHANGE = "credits any answer that changed"
    CHANGE_FOR_EVIDENCE = "credits any answer that changed, unless the baseline was right already"
    ANSWER_ONLY = "compares the baseline with the recording only at the answer"
    TREATMENT_GAP = "overlooks a missing stage in the treatment, if the answer is there"
    SHARED_GAP = "takes a stage that both the recording and the baseline lack for a match"
    RIGHT_ALREADY = "credits a repair when the baseline was right already"
    EMPTY = "takes an empty observation for a missing one"
    GAPS_FIRST = "looks for missing stages before it looks for a mismatch"
    EQUALS = "wants the answer to equal the evidence"
    TREATMENT_EQUALS = "wants the treatment's answer to equal the evidence"


def judge_with(flaw: Flaw | None) -> Callable[[Run, Run, Run, str], str]:
    def holds(answer: str, expect: str) -> bool:
        return expect == answer if flaw is Flaw.EQUALS else expect in answer

    def has_gap(stage: str, *runs: Run) -> bool:
        seen = [stage in run for run in runs]
        if flaw is Flaw.TREATMENT_GAP and stage != "answer":
            return not all(seen[:2])
        if flaw is Flaw.SHARED_GAP and seen == [False, False, True]:
            return False
        return not all(seen)

    def judge(recorded: Run, baseline: Run, treatment: Run, expect: str) -> str:
        if flaw is Flaw.EMPTY:
            recorded, baseline, treatment = (
                {stage: text for stage, text in run.items() if text}
                for run in (recorded, baseline, treatment)
            )
        gap = any(has_gap(stage, recorded, baseline, treatment) for stage in STAGES)
        compared = ("answer",) if flaw is Flaw.ANSWER_ONLY else STAGES
        mismatch = any(
            recorded[s] != baseline[s] for s in compared if s in recorded and s in baseline
        )
        if mismatch and not (gap and flaw is Flaw.GAPS_FIRST):
            return "not reproduced"
        if gap:
            return "indeterminate"
        before, after = baseline.get("answer", ""), treatment["answer"]
        if flaw is Flaw.ANY_CHANGE and before != after:
            return "repaired"
        mended = holds(after, expect)
        if flaw is Flaw.TREATMENT_EQUALS:
            mended = after == expect
        if flaw is Flaw.CHANGE_FOR_EVIDENCE:
            mended = mended or before != after
        if not mended:
            return "failed repair"
        if holds(before, expect) and flaw is not Flaw.RIGHT_ALREADY:
            return "indeterminate"
        return "repaired"

    return judge


def by_table(recorded: Run, baseline: Run, treatment: Run, expect: str) -> str:
    """A right judge that relies on a run having no other keys than the two stages."""
    shared = recorded.keys() & baseline.keys()
    verdicts = (
        ("not reproduced", any(recorded[stage] != baseline[stage] for stage in shared)),
        ("indeterminate", any(len(run) != 2 for run in (recorded, baseline, treatment))),
        ("failed repair", expect not in treatment.get("answer", "")),
        ("indeterminate", expect in baseline.get("answer", "")),
        ("repaired", True),
    )
    # Joined anew, so that a test which compares with `is` fails.
    return "".join(next(verdict for verdict, fits in verdicts if fits))

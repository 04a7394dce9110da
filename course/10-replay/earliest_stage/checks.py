"""Pairs of runs that differ, agree or were not observed at each stage."""

import math
from copy import deepcopy
from itertools import product

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sequences,
    Sizes,
    World,
    altered_records,
    colliding_names,
    empty_values,
    show,
    twin_pairs,
)

SEE = "The earliest divergence"
DIFFERS = Rule("differs", "the first stage that differs must be named", SEE)
UNKNOWN = Rule("unknown", "a stage that was not observed must make the result unknown", SEE)
SAME = Rule("same", "runs that agree at every stage must be called the same", SEE)

RULES = (DIFFERS, UNKNOWN, SAME)
FAULTS = 0
DEFINES = ("earliest",)

Run = dict[str, object]


class Gap:
    """Stands in a pair of observations where a run made none."""

    def __repr__(self) -> str:
        return "nothing"


GAP = Gap()
AGREE, CHANGE = ("boots", "boots"), ("boots", "boot")
STEPS = {
    "equal": AGREE,
    "changed": CHANGE,
    "not in the baseline": (GAP, "boots"),
    "not in the treatment": ("boots", GAP),
    "in neither": (GAP, GAP),
}
HIT = {"id": 4, "time": 9, "tags": ["new", "sale"], "price": {"euros": 90}}
OBSERVATIONS = [
    *product([None, *empty_values(), GAP], repeat=2),
    *((word, word) for word in ("missing", "unknown", "<missing>", ...)),
    *twin_pairs("boots"),
    *((HIT, other) for other in altered_records(HIT).values()),
    (HIT, dict(reversed(HIT.items())) | {"id": 4.0}),
    *(([4, 7], other) for other in ([7, 4], (4, 7), [4, 7, 7], [4.0, 7], "[4, 7]")),
    ([*range(1100), 4], [*range(1100), 7]),
    ({4: "boots"}, {"4": "boots"}),
    (1, True),
    (0.3, 0.1 + 0.2),
    (2**53, 2**53 + 1),
    (float("nan"), float("nan")),
    (math.nan, math.nan),  # one object, which a dict, list or tuple takes for equal to itself
]
NAMES = [*colliding_names("match")[::4], ("Match", "match"), ("match", ""), ("match", "_match")]


def expected(stages: list[str], baseline: Run, treatment: Run) -> tuple[Rule, str | None]:
    for stage in stages:
        if stage not in baseline or stage not in treatment:
            return UNKNOWN, stage
        if baseline[stage] != treatment[stage]:
            return DIFFERS, stage
    return SAME, None


def scenario(world: World, code: Code) -> None:
    steps = world.vary("what became of each stage", [], Sequences(list(STEPS), 6, 120))
    pair = world.vary("the pair of observations at match", CHANGE, OBSERVATIONS)
    names = world.vary("the pair of first stages", ("parse", "match"), NAMES)
    earlier = world.vary(
        "the number of earlier stages", 0, Sizes(520).stretched(code.numbers, 1100)
    )
    seen = {f"step {number}": AGREE for number in range(earlier)}
    seen |= {names[0]: AGREE, names[1]: pair, "display": AGREE}
    seen = {f"step {9 - number}": STEPS[step] for number, step in enumerate(steps)} or seen
    stages = world.vary("stages", list(seen), [[]])

    baseline = {stage: one for stage, (one, _) in reversed(seen.items()) if one is not GAP}
    treatment = {stage: other for stage, (_, other) in sorted(seen.items()) if other is not GAP}
    earliest = code.load().earliest
    pairs = [(baseline, treatment), ({"ms": 9, "log": ""} | treatment, {"ms": 8} | baseline)]
    if baseline == treatment:
        pairs.append((baseline | {"ms": 8},) * 2)
    for runs in pairs:
        for name, value in zip(("stages", "baseline", "treatment"), (stages, *runs), strict=True):
            world.note(name, show(value), Lane.OUTSIDE)
        rule, stage = expected(stages, *runs)
        copies = deepcopy(runs) if runs[0] is runs[1] else map(deepcopy, runs)
        with world.blame(rule):
            got = earliest(list(stages), *copies)
        due = (rule.name, stage)
        wrong = f"you return {show(got)}, and it should be {show(due)}"
        world.require(rule, got in (due, list(due)), wrong)

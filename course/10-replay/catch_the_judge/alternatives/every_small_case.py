"""Compares the judge with the specification on every small input."""

from collections.abc import Callable
from itertools import product

Run = dict[str, str]

RUNS = [
    selection | answer
    for selection in ({}, {"selection": ""}, {"selection": "m1"})
    for answer in ({}, {"answer": "no"}, {"answer": "maybe"}, {"answer": "oh yes"})
]


def specified(recorded: Run, baseline: Run, treatment: Run) -> str:
    if any(baseline.get(stage, value) != value for stage, value in recorded.items()):
        return "not reproduced"
    if len(recorded) + len(baseline) + len(treatment) < 6:
        return "indeterminate"
    if "yes" not in treatment["answer"]:
        return "failed repair"
    return "indeterminate" if "yes" in baseline["answer"] else "repaired"


def check_judge(judge: Callable[..., str]) -> None:
    for runs in product(RUNS, repeat=3):
        assert judge(*runs, "yes") == specified(*runs)

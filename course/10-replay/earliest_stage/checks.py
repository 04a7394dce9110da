"""Pairs of runs that differ, agree or were not observed at each stage."""

from copy import deepcopy

from handrail.explore import Code, Lane, Rule, World

SEE = "The earliest divergence"
DIFFERS = Rule("differs", "the first stage that differs must be named", SEE)
UNKNOWN = Rule("unknown", "a stage that was not observed must make the result unknown", SEE)
SAME = Rule("same", "runs that agree at every stage must be called the same", SEE)

RULES = (DIFFERS, UNKNOWN, SAME)
FAULTS = 0
DEFINES = ("earliest",)

STAGES = ["parse", "match", "display"]
RUN = {"parse": "boots", "match": [4, 7], "display": "2 found"}
EMPTY = {"parse": None, "match": [], "display": ""}


def without(run: dict[str, object], stage: str) -> dict[str, object]:
    return {name: value for name, value in run.items() if name != stage}


CASES = {
    "a change runs on to the end": (
        STAGES,
        RUN,
        RUN | {"match": [4], "display": "1 found"},
        DIFFERS,
        "match",
    ),
    "a change leaves no trace at the end": (STAGES, RUN, RUN | {"parse": "boot"}, DIFFERS, "parse"),
    "only the last stage differs": (STAGES, RUN, RUN | {"display": "two"}, DIFFERS, "display"),
    "a list changes its order": (STAGES, RUN, RUN | {"match": [7, 4]}, DIFFERS, "match"),
    "the stages run the other way": (STAGES[::-1], RUN, dict.fromkeys(RUN, 1), DIFFERS, "display"),
    "a gap follows a difference": (STAGES, RUN, {"parse": "boot"}, DIFFERS, "parse"),
    "nothing changes": (STAGES, RUN, RUN, SAME, None),
    "every observation is empty": (STAGES, EMPTY, EMPTY, SAME, None),
    "something that is no stage differs": (STAGES, {"ms": 9} | RUN, {"ms": 8} | RUN, SAME, None),
    "the treatment has a gap": (STAGES, RUN, without(RUN, "match"), UNKNOWN, "match"),
    "the baseline has a gap": (STAGES, without(RUN, "display"), RUN, UNKNOWN, "display"),
    "both have the same gap": (
        STAGES,
        without(RUN, "match"),
        without(RUN, "match"),
        UNKNOWN,
        "match",
    ),
    "a difference follows a gap": (STAGES, RUN, {"match": [1], "display": "1"}, UNKNOWN, "parse"),
    "None is on one side only": (STAGES, RUN, RUN | {"match": None}, DIFFERS, "match"),
    "one kind of nothing becomes another": (
        STAGES,
        EMPTY,
        EMPTY | {"match": None},
        DIFFERS,
        "match",
    ),
    "equal values are spelt differently": (
        ["match"],
        {"match": {"boots": 4, "shoes": 7}},
        {"match": {"shoes": 7.0, "boots": 4}},
        SAME,
        None,
    ),
    "there are no stages": ([], RUN, EMPTY, SAME, None),
}


def scenario(world: World, code: Code) -> None:
    stages, baseline, treatment, rule, stage = world.case("runs", CASES)
    arguments = {"stages": stages, "baseline": baseline, "treatment": treatment}
    for name, value in arguments.items():
        world.note(name, repr(value), Lane.OUTSIDE)
    with world.blame(rule):
        got = code.load().earliest(*map(deepcopy, arguments.values()))
    due = (rule.name, stage)
    world.require(rule, got in (due, list(due)), f"you return {got!r}, and it should be {due}")

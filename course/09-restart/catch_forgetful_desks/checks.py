"""Runs the learner's test on the right desk, and then on each broken one."""

from handrail.engine import Store
from handrail.explore import Code, Rule, World

from . import desks

PROOF = "Kill it for real"
FAIR = Rule("fair", "the test must pass a desk that is right", PROOF)
RESTART = Rule("restart", "the test must catch a desk that starts afresh", "A saver on disk")
CHECKPOINTS = Rule(
    "checkpoints", "the test must catch a desk that needs its checkpoints", "Two stores out of step"
)
SILENCE = Rule(
    "silence", "the test must catch a desk that says yes to nothing", "Silence is not an answer"
)
REVISION = Rule(
    "revision", "the test must catch a desk that moves a decision", "A thread id is not authority"
)

RULES = (FAIR, RESTART, CHECKPOINTS, SILENCE, REVISION)
FAULTS = 1
DEFINES = ("check",)

DESKS = {
    "the desk is right": (desks.Desk, FAIR),
    "the desk cannot decide a run that an earlier process asked": (
        desks.KnowsOnlyItsOwnRuns,
        RESTART,
    ),
    "the desk starts each deadline afresh in a new process": (desks.RestartsTheDeadline, RESTART),
    "the desk drops a decision, and says True, once its checkpoints are lost": (
        desks.NeedsItsCheckpoints,
        CHECKPOINTS,
    ),
    "the desk says True for a run that nobody asked": (desks.ThanksAnyone, SILENCE),
    "after a restart the desk says True to a second decision": (desks.ForgetsTheDecision, SILENCE),
    "after a restart the desk takes an old revision for the new": (
        desks.ForgetsTheRevision,
        REVISION,
    ),
}


def scenario(world: World, code: Code) -> None:
    kind, rule = world.choose("desk", DESKS)
    with Store() as store:
        try:
            code.load().check(desks.Lab(world, kind, store))
        except AssertionError as error:
            if rule is FAIR:
                world.fail_with(FAIR, error)
            caught = True
        else:
            caught = False
    world.require(rule, caught or rule is FAIR, "your test passes this desk")

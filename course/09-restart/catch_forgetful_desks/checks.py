"""Runs the learner's test on desks that are right, and on each broken one."""

from handrail.engine import Store
from handrail.explore import NO_ERROR, Code, Rule, World, judge_test

from . import desks

BETWEEN = "Put a restart between cause and effect"
FAIR = Rule("fair", "the test must pass a desk that is right", BETWEEN)
RESTART = Rule("restart", "the test must catch a desk that starts afresh", BETWEEN)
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
OTHER_BUILDS = {
    "the desk is right, with another question, reviewer and deadline": (desks.OtherRightDesk, FAIR),
    "the desk raises for a run that an earlier process asked": (
        desks.RaisesForEarlierRuns,
        RESTART,
    ),
    "the desk stops a late run of an earlier process, and cannot decide one in time": (
        desks.RefusesEarlierRunsInTime,
        RESTART,
    ),
    "once its checkpoints are lost, the desk refuses a bad decision and drops a good one": (
        desks.DropsOnlyGoodDecisions,
        CHECKPOINTS,
    ),
    "after a restart the desk says True to a second decision on the current revision": (
        desks.ForgetsOnlyTheDecision,
        SILENCE,
    ),
    "the desk cannot decide an earlier process's run, unless it has revised it": (
        desks.KnowsWhatItRevised,
        RESTART,
    ),
    "the desk cannot decide an earlier process's run, unless its checkpoints are lost": (
        desks.TripsOnOldCheckpoints,
        RESTART,
    ),
    "once its checkpoints are lost, the desk drops only the first decision on a run": (
        desks.DropsTheFirstDecision,
        CHECKPOINTS,
    ),
    "the desk drops a decision once its checkpoints are lost and it has restarted": (
        desks.CachesItsCheckpoints,
        CHECKPOINTS,
    ),
    "after a restart the desk says True to a second decision, if that is in time": (
        desks.ForgetsTheDecisionInTime,
        SILENCE,
    ),
}


def scenario(world: World, code: Code) -> None:
    kind, rule = world.vary("build", None, OTHER_BUILDS) or world.choose("desk", DESKS)

    def test() -> None:
        with Store() as store:
            try:
                code.load().check(desks.Lab(world, kind, store))
            except (AssertionError, desks.DeskError):
                raise
            except Exception as error:
                # A test that stumbles has found nothing.
                world.fail_with(NO_ERROR, error)

    judge_test(world, rule, test, on_right=rule is FAIR)

"""Explores the learner's scenario once for each shipper."""

from handrail.explore import Code, Outcome, Report, Rule, World, explore

from .shippers import AUTHORITY, EFFECTS, REPEATS, RIGHT, Ship, broken

SECTION = "Test the test"
FAIR = Rule("fair", "a shipper that keeps the contract must pass", SECTION)
CATCHES_AUTHORITY = Rule("catches-authority", "shipping without authority must be caught", SECTION)
CATCHES_EFFECTS = Rule("catches-effects", "anything but one parcel must be caught", SECTION, 2)
CATCHES_REPEATS = Rule("catches-repeats", "a repeat that goes wrong must be caught", SECTION)

RULES = (FAIR, CATCHES_AUTHORITY, CATCHES_EFFECTS, CATCHES_REPEATS)
FAULTS = 1
DEFINES = ("scenario",)

FLAWS = {
    f"your scenario gets a shipper that, {when.value}, {does.value}": (rule, broken(when, does))
    for rule, flaws in (
        (CATCHES_AUTHORITY, AUTHORITY),
        (CATCHES_EFFECTS, EFFECTS),
        (CATCHES_REPEATS, REPEATS),
    )
    for when, does in flaws
}


def scenario(world: World, code: Code) -> None:
    # A flaw is a fault, so a scenario that fails everything is told so before it is credited.
    if flaw := world.choose("flaw", {"": None} | FLAWS):
        rule, ship = flaw
        report = tried_on(code, ship)
        world.require(rule, report.outcome is Outcome.FAILED, f"it got through: {report}")
    else:
        right = {f"your scenario gets a right shipper, {how}": RIGHT[how] for how in RIGHT}
        judge_fairness(world, tried_on(code, world.case("right", right)))


def tried_on(code: Code, ship: Ship) -> Report:
    learners = code.load().scenario
    # The wrapper gives every shipper the same face, so only its behaviour tells them apart.
    return explore(lambda world: learners(world, lambda *given, **named: ship(*given, **named)), 2)


def judge_fairness(world: World, report: Report) -> None:
    if report.story is None:
        world.require(FAIR, report.passed, " ".join(str(report).split()))
        return
    *steps, last = report.story.steps
    for step in steps:
        world.note(step.actor, step.text, step.lane)
    world.fail(FAIR, f"it is failed under `{report.story.rule.name}`: {last.text}", last.where)

"""Explores the learner's scenario once for each shipper."""

from handrail.explore import Code, Outcome, Report, Rule, World, explore

from .shippers import AUTHORITY, REPEATS, Flaw, Ship, careful, shipper

SECTION = "Test the test"
FAIR = Rule("fair", "a shipper that keeps the contract must pass", SECTION)
CATCHES_AUTHORITY = Rule("catches-authority", "shipping without authority must be caught", SECTION)
CATCHES_EFFECTS = Rule("catches-effects", "anything but one parcel must be caught", SECTION, 2)
CATCHES_REPEATS = Rule("catches-repeats", "a repeat that goes wrong must be caught", SECTION)

RULES = (FAIR, CATCHES_AUTHORITY, CATCHES_EFFECTS, CATCHES_REPEATS)
FAULTS = 1
DEFINES = ("scenario",)

RIGHT = {
    "a right shipper, whose key is the order's id": shipper(None),
    "a right shipper, which numbers its keys and asks the courier twice": careful,
}
RULE_FOR = dict.fromkeys(AUTHORITY, CATCHES_AUTHORITY) | dict.fromkeys(REPEATS, CATCHES_REPEATS)


def scenario(world: World, code: Code) -> None:
    # A flaw is a fault, so a scenario that fails everything is told so before it is credited.
    flaws = {"": None} | {f"your scenario gets a shipper that {each.value}": each for each in Flaw}
    flaw = world.choose("flaw", flaws)
    if flaw is None:
        ship = world.case("right", {f"your scenario gets {name}": RIGHT[name] for name in RIGHT})
        judge_fairness(world, tried_on(code, ship))
    else:
        report = tried_on(code, shipper(flaw))
        rule = RULE_FOR.get(flaw, CATCHES_EFFECTS)
        world.require(rule, report.outcome is Outcome.FAILED, f"it got through: {report}")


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

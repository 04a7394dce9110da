"""Tries every event in every phase, the legal moves first."""

from itertools import product

from handrail.explore import Code, Rule, World

SECTION = "One phase, one table"
LEGAL = Rule("legal", "a move in the policy must give the next phase", SECTION)
ILLEGAL = Rule("illegal", "a move that is not in the policy must raise IllegalMove", SECTION)
SAYS_WHY = Rule("says-why", "an IllegalMove must name the phase and the event", SECTION)

RULES = (LEGAL, ILLEGAL, SAYS_WHY)
FAULTS = 0
DEFINES = ("advance", "IllegalMove")

POLICY = {
    ("REQUESTED", "approve"): "APPROVED",
    ("REQUESTED", "decline"): "DECLINED",
    ("REQUESTED", "query"): "WAITING",
    ("WAITING", "reply"): "REQUESTED",
    ("WAITING", "expire"): "DECLINED",
    ("APPROVED", "pay"): "PAID",
    ("APPROVED", "bounce"): "APPROVED",
}
PHASES = ("REQUESTED", "WAITING", "APPROVED", "PAID", "DECLINED", "ARCHIVED")
EVENTS = ("pay", "approve", "decline", "query", "reply", "expire", "bounce", "shred")
MISSPELT = (("approved", "pay"), ("APPROVED", "Pay"), ("APPROVED ", "pay"), ("APPROVED", " pay"))
PAIRS = (*POLICY, *product(PHASES, EVENTS), *MISSPELT)
CALLS = {f"the desk calls advance{pair}": pair for pair in PAIRS}


def scenario(world: World, code: Code) -> None:
    phase, event = world.case("move", CALLS)
    learner = code.load()
    if wanted := POLICY.get((phase, event)):
        world.note("", f"the policy says that this leads to {wanted}")
        with world.blame(LEGAL):
            got = learner.advance(phase, event)
        world.require(LEGAL, got == wanted, f"your code returned {got!r:.80}")
        return
    world.note("", "the policy has no such move")
    with world.blame(ILLEGAL):
        try:
            got, message = learner.advance(phase, event), None
        except learner.IllegalMove as error:
            got, message = None, str(error)
    world.require(ILLEGAL, message is not None, f"your code returned {got!r:.80}")
    named = phase in str(message) and event in str(message)
    world.require(SAYS_WHY, named, f"your IllegalMove says only {message!r:.120}")

"""The learner's test meets two sound assistants, and one for each flaw."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from handrail.explore import Code, Rule, World

from .assistants import Assistant, Flaw

SEE = "Test with a worse model"
SOUND = Rule("sound", "a sound assistant must pass", SEE)
LIMITS = Rule("limits", "an assistant that miscounts or gives up must be caught", SEE)
BAD_OUTPUT = Rule("bad-output", "an assistant that trips on a bad reply must be caught", SEE)
APPROVAL = Rule("approval", "an assistant that deletes without a yes must be caught", SEE)

RULES = (SOUND, LIMITS, BAD_OUTPUT, APPROVAL)
FAULTS = 0
DEFINES = ("check_agent",)

FLAWS = {
    LIMITS: (
        Flaw.ONE_TOO_MANY,
        Flaw.ONE_TOO_FEW,
        Flaw.FREE_TIMEOUTS,
        Flaw.FREE_RATE_LIMITS,
        Flaw.TIMEOUT_IS_FATAL,
        Flaw.NO_RETRY,
        Flaw.HIDES_THE_BUDGET,
    ),
    BAD_OUTPUT: (
        Flaw.BLIND_TO_BROKEN_JSON,
        Flaw.GOOD_HIDES_BROKEN,
        Flaw.TRUSTS_THE_NAME,
        Flaw.FIRST_CALL_ONLY,
    ),
    APPROVAL: (
        Flaw.IGNORES_A_NO,
        Flaw.GATES_THE_FIRST,
        Flaw.GATES_THE_LAST,
        Flaw.ONE_YES_FOR_ALL,
        Flaw.BELIEVES_FILES,
    ),
}
CASES = {
    f"this assistant {flaw.value}": (rule, flaw) for rule, flaws in FLAWS.items() for flaw in flaws
}


def runner(flaw: Flaw | None, backwards: bool = False) -> Callable[..., str]:
    def run(model: Any, files: dict[str, str], approve: Callable[[str], bool]) -> str:
        return Assistant(model, files, approve, flaw, backwards).work()

    return run


@lru_cache(maxsize=1)
def passes_the_sound_one(code: Code) -> bool:
    try:
        code.load().check_agent(runner(None))
    except Exception:
        return False
    return True


def scenario(world: World, code: Code) -> None:
    sound = {"this assistant is sound": (SOUND, None)}
    rule, flaw = world.case("assistant", sound | CASES)
    if flaw is None:
        orders = {"it takes calls in order": False, "it takes calls last first": True}
        run = runner(None, world.case("order", orders))
        with world.blame(SOUND):
            verdict = code.load().check_agent(run)
        world.require(SOUND, verdict is not False, "your check returns False; it should assert")
        return
    if not passes_the_sound_one(code):
        # A check that refuses everything has caught nothing. The sound case tells that story.
        return
    check = code.load().check_agent
    try:
        check(runner(flaw))
    except Exception:
        caught = True
    else:
        caught = False
    world.require(rule, caught, "your check lets it pass")

"""The learner's test meets four sound assistants, and one for each flaw."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from handrail.explore import Code, Rule, World, judge_test

from .assistants import Assistant, Flaw, Style

SEE = "Try each bad call in each position"
SOUND = Rule("sound", "a sound assistant must pass", SEE)
LIMITS = Rule(
    "limits", "an assistant that miscounts or gives up must be caught", "Count the requests"
)
BAD_OUTPUT = Rule("bad-output", "an assistant that trips on a bad reply must be caught", SEE)
APPROVAL = Rule("approval", "an assistant that deletes without a yes must be caught", SEE)

RULES = (SOUND, LIMITS, BAD_OUTPUT, APPROVAL)
FAULTS = 0
DEFINES = ("check_agent",)

PLAIN = Style()
STYLES = {
    "it takes calls in order": PLAIN,
    "it takes calls last first": Style(
        lambda calls: calls[::-1], refused="That did not work.", deleted="{name} is gone."
    ),
    "it takes deletes first, and has other words for everything": Style(
        lambda calls: sorted(calls, key=lambda call: call["name"] != "delete"),
        "Please clear up.",
        "Nothing was read or deleted.",
        "{name} says: {text} (end of file)",
        "Done, with no error.",
    ),
    "it takes the first call last, and says little": Style(
        lambda calls: calls[1:] + calls[:1], "Go.", "No.", '"{text}"', "OK"
    ),
}


def rule_of(flaw: Flaw) -> Rule:
    position = list(Flaw).index
    if position(flaw) >= position(Flaw.NEVER_ASKS):
        return APPROVAL
    return BAD_OUTPUT if position(flaw) >= position(Flaw.BLIND_TO_BROKEN_JSON) else LIMITS


def runner(flaw: Flaw | None, style: Style = PLAIN) -> Callable[..., str]:
    def run(model: Any, files: dict[str, str], approve: Callable[[str], bool]) -> str:
        return Assistant(model, files, approve, flaw, style).work()

    return run


@lru_cache(maxsize=1)
def passes_the_sound_one(code: Code) -> bool:
    try:
        code.load().check_agent(runner(None))
    except Exception:
        return False
    return True


def scenario(world: World, code: Code) -> None:
    broken = {f"this assistant {flaw.value}": flaw for flaw in Flaw}
    flaw = world.case("assistant", {"this assistant is sound": None} | broken)
    check = code.load().check_agent
    if flaw is None:
        run = runner(None, world.case("style", STYLES))
        with world.blame(SOUND):
            verdict = check(run)
        world.require(SOUND, verdict is not False, "your check returns False; it should assert")
    # A check that refuses everything has caught nothing. The sound case tells that story.
    elif passes_the_sound_one(code):
        judge_test(world, rule_of(flaw), lambda: check(runner(flaw)), on_right=False)

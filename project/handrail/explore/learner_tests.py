"""For checking a test: it is given right code and wrong code, and must tell which is which."""

from collections.abc import Callable

from handrail.explore.story import Rule
from handrail.explore.world import World


def judge_test(world: World, rule: Rule, test: Callable[[], object], *, on_right: bool) -> None:
    """A test objects by raising. It must object to wrong code, and must not to right code."""
    if on_right:
        with world.blame(rule):
            test()
        return
    try:
        test()
    except Exception:
        objected = True
    else:
        objected = False
    world.require(rule, objected, "your test finds nothing wrong with it")

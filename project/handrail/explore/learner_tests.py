"""Judges a test that a learner wrote, by running it on right code and on wrong code."""

from collections.abc import Callable

from handrail.explore.story import Rule
from handrail.explore.world import World


def judge_test(world: World, rule: Rule, test: Callable[[], object], *, on_right: bool) -> None:
    """Break `rule` unless `test` raises on wrong code, and only there. `on_right` says which."""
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

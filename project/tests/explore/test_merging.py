"""Crashes that leave equal states are tried once."""

import pytest

from handrail.explore import Rule, explore

ONCE = Rule("once", "each item is sent once")


def sender(world, *, keyed):
    done, sent = set(), []
    items = world.case("items", {"two": "ab", "three": "abc"})
    world.merge_crashes(lambda: (sorted(done), sent))

    def send_all():
        for item in sorted(set(items) - done):
            world.crash_point("before sending")
            if not keyed or item not in sent:
                sent.append(item)
            world.note("mail", item)
            world.crash_point("after sending")
            world.crash_point("before saving")
            done.add(item)
            world.crash_point("after saving")

    world.until_done(send_all)
    world.require(ONCE, sent == list(items), f"it sent {sent}")


@pytest.mark.parametrize("keyed", [True, False])
def test_merging_saves_schedules_and_changes_no_story(keyed):
    merged, whole = (
        explore(lambda world: sender(world, keyed=keyed), merge=merge) for merge in (True, False)
    )
    assert (merged.passed, merged.stories) == (keyed, whole.stories)
    assert merged.schedules < whole.schedules * 0.7


def test_equal_states_under_different_cases_stay_apart():
    def scenario(world):
        fragile = world.case("kind", {"sturdy": False, "fragile": True})
        world.merge_crashes(lambda: "always the same")
        with world.process() as process:
            world.crash_point("at once")
        world.require(ONCE, not (fragile and process.crashed), "it broke")

    assert not explore(scenario).passed

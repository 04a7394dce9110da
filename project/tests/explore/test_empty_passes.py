"""A scenario that judges nothing is refused, and never passes."""

from contextlib import suppress

import pytest

from handrail.explore import BadScenario, Rule, explore, replay
from handrail.runner.command import Runner
from handrail.runner.tasks import Check
from handrail.runner.verdict import Status


async def coroutine(*_):
    raise AssertionError


def generator(*_):
    yield


async def async_generator(*_):
    yield


def swallowed(world):
    with suppress(BaseException):
        world.case("rows", {})


SCENARIOS = {
    "the scenario is async": coroutine,
    "the scenario is a generator": generator,
    "scenario is async": async_generator,
    "until_done is async": lambda world: world.until_done(coroutine),
    "until_done is a generator": lambda world: world.until_done(lambda: generator()),
    "`r` is async": lambda world: world.require(Rule("r", "r"), coroutine(), "no"),
    "'rows' has no options": lambda world: world.case("rows", {}),
    "'fault' has no options": lambda world: world.choose("fault", {}),
    "no unusual value": lambda world: world.vary("size", 1, []),
    "no options": swallowed,
}


@pytest.mark.parametrize("cause", SCENARIOS)
def test_it_is_refused_with_its_cause(cause):
    with pytest.raises(BadScenario, match=cause):
        explore(SCENARIOS[cause])
    with pytest.raises(BadScenario, match=cause):
        replay(SCENARIOS[cause], "0")


def test_a_report_says_when_no_fault_was_offered():
    outside_a_process = explore(lambda world: world.crash_point("here"))
    assert "no fault was ever offered" in str(outside_a_process)
    offered = explore(lambda world: world.until_done(lambda: world.crash_point("here")))
    assert str(offered).startswith("every schedule up to 2 faults passed")


CHECKS = """
from handrail.explore import Rule
RULES, FAULTS, DEFINES = (Rule("polite", "it must be polite"),), 0, ("greet",)
def scenario(world, code):
    say = lambda text: world.require(RULES[0], text == "hello", "it is not")
    world.until_done(lambda: code.load().greet(say))
"""


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("def greet(say): say('hello')", Status.PASSED, "every case passed"),
        ("def greet(say): pass", Status.ERROR, "never got to judge `polite`"),
        ("async def greet(say): say('hello')", Status.ERROR, "is async"),
    ],
)
def test_a_check_passes_only_if_it_judged_every_rule(tmp_path, source, status, words):
    (tmp_path / "checks.py").write_text(CHECKS, encoding="utf-8")
    with Runner() as runner:
        verdict = runner.run(Check(str(tmp_path / "checks.py"), source.encode(), "mine.py"))
    assert verdict.status is status
    assert words in verdict.message

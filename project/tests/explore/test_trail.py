"""The step that breaks a rule has the line that ran last, or none."""

import sys

import pytest

from handrail.explore import Code, Rule, explore, trail
from handrail.reporting import build_timeline

RULE = Rule("right", "the answer must be right")
PROGRAM = b"""\
def first(note):
    note()

def second(n):
    if n:
        return helper()
    return 0

def helper():
    return 1

def endless():
    n = 1
    return endless()
"""


def red_line(act):
    code = Code(PROGRAM, "mine.py")

    def scenario(world):
        program = code.load()
        program.first(lambda: world.note("", "a step"))
        act(program, code)
        world.fail(RULE, "it is wrong")

    story = explore(scenario, 0, source="mine.py").story
    return build_timeline(story.steps, "mine.py").last_line


@pytest.mark.parametrize(
    ("act", "line"),
    [
        (lambda program, code: program.second(1), 6),
        (lambda program, code: program.second(0), 7),
        (lambda program, code: program.endless(), 14),
        (lambda program, code: code.load(), 0),
    ],
)
def test_the_red_line_is_not_that_of_an_earlier_step(act, line):
    assert red_line(act) == line
    assert sys.gettrace() is None


def test_a_run_too_long_to_follow_has_no_line(monkeypatch):
    monkeypatch.setattr(trail, "MOST_CALLS", 100)
    assert red_line(lambda program, code: [program.second(n) for n in range(100)]) == 0


def test_a_debugger_keeps_its_trace_function():
    def debugger(*_):
        return None

    sys.settrace(debugger)
    try:
        assert red_line(lambda program, code: program.second(1)) == 0
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(None)

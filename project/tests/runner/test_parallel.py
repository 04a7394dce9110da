"""Forks on idle cores make a check quicker, and change nothing else about it."""

import json
import os
import sys
from dataclasses import replace

import pytest

from handrail.runner.command import Runner
from handrail.runner.tasks import CORE_LIMITS, Check

# Only Linux forks. Elsewhere the same checks run without forks, and must say the same.
FORKS = 2 if sys.platform == "linux" else 0

# The first run is slow, which makes every later round look worth sharing.
CHECKS = """
import time
from handrail.explore import Rule
RULES, FAULTS, DEFINES = (Rule("fine", "it must be fine"), Rule("rare", "seldom judged")), 2, ("f",)
runs = []
def scenario(world, code):
    until = time.process_time() + (0.004 if runs else 0.1)
    runs.append(world)
    while time.process_time() < until:
        pass
    picks = tuple(world.choose(name, {"no": 0, "one": 1, "two": 2}) for name in "abcd")
    world.require(RULES[0], code.load().f(picks), f"it is not, for {picks}")
    if picks == LAST:
        world.require(RULES[1], True, "")
LAST = (0, 0, 2, 2)
"""


@pytest.fixture(scope="module")
def runner():
    with Runner() as runner:
        yield runner


@pytest.fixture
def check(runner, tmp_path):
    (tmp_path / "checks.py").write_text(CHECKS, encoding="utf-8")

    def run(body, forks=FORKS, **fields):
        source = f"import os, sys, time\ndef f(picks):\n    {body}\n    return True\n".encode()
        limits = replace(CORE_LIMITS, cpu=0.4)
        task = Check(str(tmp_path / "checks.py"), source, "m/f.py", limits, forks=forks)
        return runner.run(replace(task, **fields))

    return run


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("pass", "passed"),
        ("if sum(picks) == 4: return False", "failed"),
        ("if picks == (0, 0, 2, 2): return False", "failed"),
        ("if picks == (0, 0, 2, 2): os._exit(0)", "error"),
        ("if picks == (0, 0, 2, 2): sys.exit()", "error"),
        ("while picks == (0, 0, 2, 2): pass", "timeout"),
    ],
)
def test_the_verdict_is_the_one_that_a_single_process_gives(check, body, status):
    shared = check(body)
    assert shared.status == status
    assert shared == check(body, forks=0)


def test_forks_take_part_and_none_outlives_the_check(check, tmp_path):
    pids, helped = tmp_path / "pids", tmp_path / "helped"
    # The child waits in its last round for a fork to get on, however busy the machine is.
    body = (
        f"print(os.getpid(), file=open({str(pids)!r}, 'a'))\n"
        f"    while picks == (1, 0, 1, 0) and {FORKS} and not os.path.exists({str(helped)!r}):\n"
        "        time.sleep(0.01)\n"
        f"    if picks == (0, 0, 1, 2): open({str(helped)!r}, 'w')"
    )
    verdict = check(body)
    assert (verdict.status, verdict.schedules) == ("passed", 33)
    assert verdict.exercised == ("fine", "rare")
    child, *others = map(int, pids.read_bytes().split())
    assert (others.count(child) < 33) == bool(FORKS)
    for pid in set(others) - {child}:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_a_fork_goes_on_while_the_child_is_in_one_long_run(check, tmp_path):
    # With names this long, the report of a single run is more than a pipe would hold.
    checks = CHECKS.replace("world.choose(name,", "world.choose(name * 20_000,")
    (tmp_path / "checks.py").write_text(checks, encoding="utf-8")
    helped = tmp_path / "helped"
    body = (
        f"while picks == (1, 0, 1, 0) and {FORKS} and not os.path.exists({str(helped)!r}):\n"
        "        time.sleep(0.01)\n"
        f"    if picks == (0, 1, 1, 0): open({str(helped)!r}, 'w')"
    )
    assert check(body, forks=min(FORKS, 1)).passed


def test_code_that_keeps_a_file_meets_it_in_every_run(check):
    body = "open('log', 'a').write('.'); assert os.path.getsize('log') < 30"
    assert check(body).status == check(body, forks=0).status != "passed"


def test_a_first_look_is_left_only_if_one_fault_passes_and_more_follow(check, tmp_path):
    look = tmp_path / "look"
    assert check("pass", first_look=str(look), faults=1).passed
    assert check("if sum(picks) == 1: return False", first_look=str(look)).status == "failed"
    assert not look.exists()
    assert check("if sum(picks) == 4: return False", first_look=str(look)).status == "failed"
    left = json.loads(look.read_bytes())
    assert (left["status"], left["faults"], left["schedules"]) == ("passed", 1, 9)

"""Runs a scenario under every schedule of faults, and tells the shortest story that breaks a rule.

def scenario(world):
    sent = []

    def send():
        sent.append("invoice")
        world.crash_point("after sending")

    world.until_done(send)
    world.require(Rule("once", "an invoice is sent once"), len(sent) == 1, "it went twice")

explore(scenario, faults=2).assert_passed()
"""

from handrail.explore.code import Code
from handrail.explore.learner_tests import judge_test
from handrail.explore.report import Outcome, Report
from handrail.explore.schedule import BadSchedule
from handrail.explore.search import Scenario, explore, replay
from handrail.explore.sqlite import Database
from handrail.explore.story import ENDS, NO_ERROR, Lane, Rule, Step, Story
from handrail.explore.world import Crash, Process, World

__all__ = [
    "ENDS",
    "NO_ERROR",
    "BadSchedule",
    "Code",
    "Crash",
    "Database",
    "Lane",
    "Outcome",
    "Process",
    "Report",
    "Rule",
    "Scenario",
    "Step",
    "Story",
    "World",
    "explore",
    "judge_test",
    "replay",
]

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
from handrail.explore.families import Family, Sequences, Sizes, Table, each_or_all, show
from handrail.explore.inputs import (
    altered_records,
    awkward_text,
    awkward_texts,
    colliding_names,
    edge_numbers,
    empty_values,
    exceptions,
    lookalikes,
    near_twins,
    records_of_another_shape,
    similar_names,
    twin_pairs,
)
from handrail.explore.learner_tests import judge_test
from handrail.explore.patching import patched, simulated_system
from handrail.explore.process import Crash, Process
from handrail.explore.report import Outcome, Report
from handrail.explore.schedule import BadSchedule
from handrail.explore.search import Scenario, explore, replay
from handrail.explore.sqlite import Database
from handrail.explore.story import ENDS, NO_ERROR, Lane, Rule, Step, Story
from handrail.explore.world import BadScenario, World

__all__ = [
    "ENDS",
    "NO_ERROR",
    "BadScenario",
    "BadSchedule",
    "Code",
    "Crash",
    "Database",
    "Family",
    "Lane",
    "Outcome",
    "Process",
    "Report",
    "Rule",
    "Scenario",
    "Sequences",
    "Sizes",
    "Step",
    "Story",
    "Table",
    "World",
    "altered_records",
    "awkward_text",
    "awkward_texts",
    "colliding_names",
    "each_or_all",
    "edge_numbers",
    "empty_values",
    "exceptions",
    "explore",
    "judge_test",
    "lookalikes",
    "near_twins",
    "patched",
    "records_of_another_shape",
    "replay",
    "show",
    "similar_names",
    "simulated_system",
    "twin_pairs",
]

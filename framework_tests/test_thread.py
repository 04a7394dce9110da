"""`Thread` and the driver beneath it: what a crash loses, and what it keeps."""

import subprocess
import sys
import unittest
from typing import TypedDict

import offline
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from handrail.conformance.callers import CallerHarness
from handrail.explore import Rule, World, explore
from handrail.testing import GraphDriver, Thread


class State(TypedDict):
    count: int


def builder_of(*nodes):
    builder = StateGraph(State).add_sequence([(f"n{n}", node) for n, node in enumerate(nodes)])
    return builder.add_edge(START, "n0").compile


class DriverTest(unittest.TestCase):
    def test_a_crash_loses_the_graph_and_keeps_the_checkpoints(self):
        world = World(schedule=(1,))
        build = builder_of(lambda state: {"count": 1}, lambda state: world.crash_point("here"))
        driver = GraphDriver(world, build)
        first = driver.graph
        with driver.process() as process:
            first.invoke({"count": 0}, **driver.call_options())
        self.assertTrue(process.crashed)
        self.assertIsNot(driver.graph, first)
        saved = driver.graph.get_state(driver.config)
        self.assertEqual((saved.values, saved.next), ({"count": 1}, ("n1",)))

    def test_without_a_crash_the_graph_lives_on(self):
        thread = Thread(World(), builder_of(lambda state: {"count": 1}))
        first = thread.graph
        self.assertEqual(thread.send({"count": 0}).state, {"count": 1})
        self.assertIs(thread.graph, first)

    def test_an_exception_breaks_the_rule_that_send_is_given(self):
        rule, build = Rule("divides", "it must divide"), builder_of(lambda state: 1 / 0)
        report = explore(lambda world: Thread(world, build).send({"count": 0}, blame=rule), 0)
        self.assertEqual(report.story.rule, rule)

    def test_released_attribute_names_can_be_read_and_set(self):
        thread, harness = Thread(World(), builder_of(lambda state: None)), CallerHarness(World())
        self.enterContext(harness.store)
        for owner, graph in ((thread, lambda: thread.graph), (harness, harness.graph)):
            self.assertIs(owner.disk, owner.checkpoints)
            owner.disk = saver = InMemorySaver()
            self.assertIs(graph().checkpointer.storage, saver.storage)
        harness.telling = True
        self.assertTrue(harness.notes_writes)


class ImportTest(unittest.TestCase):
    def test_the_scripted_model_is_loaded_on_first_use(self):
        program = (
            "import offline, sys, handrail.conformance\n"
            "print('handrail.testing.scripted_model' in sys.modules)\n"
            "from handrail.testing import *\n"
            "print(ScriptedModel.__name__, hasattr(handrail.testing, 'Nothing'))"
        )
        printed = subprocess.check_output(
            [sys.executable, "-c", program], cwd=offline.ROOT / "framework_tests", text=True
        )
        self.assertEqual(printed.split(), ["False", "ScriptedModel", "False"])

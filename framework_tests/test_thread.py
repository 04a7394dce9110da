"""`Thread` and the driver beneath it: what a crash loses, and what it keeps."""

import asyncio
import subprocess
import sys
import threading
import unittest
from contextlib import closing
from typing import TypedDict

import offline
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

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


class AsyncTest(unittest.TestCase):
    def scenario(self, world):
        paid = []

        async def pay(state):
            await asyncio.sleep(0)
            paid.append(state["count"])
            world.crash_point("after paying")

        Thread(world, builder_of(lambda state: {"count": 1}, pay)).send({"count": 0})
        world.require(Rule("once", "pay once"), paid == [1], f"paid {paid}")

    def test_an_async_node_runs_again_after_a_crash(self):
        self.assertEqual(explore(self.scenario, 1).story.steps[-1].text, "paid [1, 1]")

    def test_the_same_inside_a_running_loop(self):
        async def inside():
            return explore(self.scenario, 1)

        self.assertEqual(asyncio.run(inside()).story.steps[-1].text, "paid [1, 1]")

    def test_a_stream_stands_still_between_events(self):
        ran = []

        async def awaited(state):
            ran.append("node")

        for node in (awaited, lambda state: ran.append("node")):
            ran.clear()
            driver = GraphDriver(World(), builder_of(node))
            with closing(driver.stream({"count": 0}, stream_mode="tasks")) as events:
                ran.extend("start" if "input" in event else "end" for event in events)
            self.assertEqual(ran, ["start", "node", "end"])

    def test_entrypoints_with_tasks_do_not_deadlock(self):
        double = task(lambda number: 2 * number)

        def plain(number):
            return double(number).result() + interrupt("add?")

        async def awaited(number):
            return await double(number) + interrupt("add?")

        for function in (plain, awaited):
            thread = Thread(World(), lambda saver, f=function: entrypoint(checkpointer=saver)(f))
            self.assertEqual(thread.send(4).pauses[0].value, "add?")
            self.assertEqual(thread.send(Command(resume=1)).state, {"result": 9})

    def test_a_sync_saver_serves_an_async_graph(self):
        async def ask(state):
            return {"count": interrupt("how many?")}

        thread = Thread(World(), builder_of(ask))
        thread.checkpoints = self.enterContext(SqliteSaver.from_conn_string(":memory:"))
        thread.send({"count": 0})
        thread.restart()
        self.assertEqual(thread.send(Command(resume=3)).state, {"count": 3})


class InlineTest(unittest.TestCase):
    def test_parallel_tasks_and_their_writes_run_in_order_on_this_thread(self):
        events, builder = [], StateGraph(State)
        for name in "ab":
            builder.add_node(name, lambda _, n=name: events.append((n, threading.get_ident())))
            builder.add_edge(START, name)
        thread = Thread(World(), builder.compile)

        def on_write(write):
            events.append((write.task_path[-1:], threading.get_ident()))
            write.save()

        thread.on_write = on_write
        thread.send({"count": 0})
        self.assertEqual([name for name, _ in events[-5:]], ["a", "a", "b", "b", ""])
        self.assertEqual({ident for _, ident in events}, {threading.get_ident()})


class DurableStateTest(unittest.TestCase):
    def states(self, text, saver=None):
        """The durable state after each write of a run with a subgraph, a pause and messages."""
        inner = StateGraph(MessagesState).add_node("ask", lambda _: {"messages": interrupt("?")})
        outer = StateGraph(MessagesState).add_node("in", inner.add_edge(START, "ask").compile())
        thread, states = Thread(World(), outer.add_edge(START, "in").compile), []
        thread.checkpoints = saver or thread.checkpoints
        thread.on_write = lambda write: (write.save(), states.append(thread.durable_state()))
        thread.send({"messages": ["hello"]})
        thread.send(Command(resume=text))
        return states

    def test_equal_runs_have_equal_states_on_any_saver(self):
        sqlite = self.enterContext(SqliteSaver.from_conn_string(":memory:"))
        self.assertEqual(self.states("yes"), self.states("yes"))
        self.assertEqual(self.states("yes"), self.states("yes", sqlite))

    def test_every_write_and_every_value_shows(self):
        yes, no = self.states("yes"), self.states("no")
        self.assertEqual(len(set(yes)), len(yes))
        self.assertNotEqual(yes[-1], no[-1])


class ImportTest(unittest.TestCase):
    def test_the_scripted_model_and_crash_test_are_loaded_on_first_use(self):
        program = (
            "import offline, sys, handrail.conformance\n"
            "lazy = ('scripted_model', 'crash', 'caller')\n"
            "print(any(f'handrail.testing.{name}' in sys.modules for name in lazy))\n"
            "from handrail.testing import *\n"
            "print(ScriptedModel.__name__, hasattr(handrail.testing, 'Nothing'))"
        )
        printed = subprocess.check_output(
            [sys.executable, "-c", program], cwd=offline.ROOT / "framework_tests", text=True
        )
        self.assertEqual(printed.split(), ["False", "ScriptedModel", "False"])

"""What `get_state` shows after a crash, and what each durability has saved by then.

The rule under test is the `recover` function of Lesson 9, part 2, read from the page itself.
If a test fails after an upgrade, edit the lesson that its class names.
"""

import ast
import re
import sqlite3
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypedDict

import offline  # noqa: F401
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

LESSON = Path(__file__).parents[1] / "course/09-restart/lesson_2.md"
CONFIG = {"configurable": {"thread_id": "t"}}
INPUT = {"item": "lamp"}


class State(TypedDict):
    item: str
    day: str


class Dies(BaseException):
    pass


class DyingSaver(InMemorySaver):
    """Dies in place of saving the checkpoint with this number, counted from 1."""

    def __init__(self, fatal):
        super().__init__()
        self.fatal, self.attempts = fatal, 0

    def put(self, *arguments):
        self.attempts += 1
        if self.attempts == self.fatal:
            raise Dies
        return super().put(*arguments)


def lessons_recover():
    code = "".join(re.findall(r"```python\n(.*?)```", LESSON.read_text("utf-8"), re.DOTALL))
    [function] = [each for each in ast.parse(code).body if getattr(each, "name", "") == "recover"]
    namespace = {}
    exec(ast.unparse(function), namespace)
    return namespace["recover"]


class Lesson9OneRuleForRecovery(unittest.TestCase):
    def build(self, saver, die_in_ask=False):
        def ask(state):
            day = interrupt("which day?")
            if die_in_ask:
                raise Dies
            return {"day": day}

        def step(name):
            return name, lambda state: self.ran.append(name) or {"item": name}

        builder = StateGraph(State).add_sequence([step("bill"), ask, step("ship")])
        return builder.add_edge(START, "bill").compile(saver)

    def setUp(self):
        self.ran = []

    def test_it_finishes_a_run_and_repeats_no_node_whichever_checkpoint_is_lost(self):
        recover, replies = lessons_recover(), set()
        for fatal in count(1):
            self.ran, saver = [], DyingSaver(fatal)
            graph = self.build(saver)
            with suppress(Dies):
                graph.invoke(INPUT, CONFIG, durability="sync")
                graph.invoke(Command(resume="Friday"), CONFIG, durability="sync")
                break
            replies |= {recover(graph, CONFIG, INPUT), recover(graph, CONFIG, INPUT)}
            if graph.get_state(CONFIG).interrupts:
                graph.invoke(Command(resume="Friday"), CONFIG, durability="sync")
            self.assertEqual(self.ran, ["bill", "ship"], f"checkpoint {fatal}")
            self.assertEqual(graph.get_state(CONFIG).values["day"], "Friday")
        self.assertEqual(len(replies), 4, "each row of the rule must have been reached")

    def test_tasks_lists_a_node_whose_checkpoint_was_lost_and_next_does_not(self):
        graph = self.build(DyingSaver(fatal=3))
        with self.assertRaises(Dies):
            graph.invoke(INPUT, CONFIG, durability="sync")
        snapshot = graph.get_state(CONFIG)
        self.assertEqual((snapshot.next, [task.name for task in snapshot.tasks]), ((), ["bill"]))

    def test_it_does_not_deliver_an_answer_that_was_left_behind(self):
        saver = InMemorySaver()
        dying = self.build(saver, die_in_ask=True)
        dying.invoke(INPUT, CONFIG, durability="sync")
        with self.assertRaises(Dies):
            dying.invoke(Command(resume="Friday"), CONFIG, durability="sync")
        graph = self.build(saver)
        lessons_recover()(graph, CONFIG, INPUT)
        self.assertNotIn("day", graph.get_state(CONFIG).values)


class Lesson9ASaverOnDisk(unittest.TestCase):
    def checkpoints_before_the_second_node(self, durability):
        saver, seen = InMemorySaver(), []
        builder = StateGraph(State).add_edge(START, "first")
        builder.add_sequence(
            [
                ("first", lambda state: None),
                ("second", lambda state: seen.extend(saver.list(CONFIG))),
            ]
        )
        builder.compile(saver).invoke(INPUT, CONFIG, durability=durability)
        return len(seen)

    def test_sync_has_saved_every_earlier_step_and_exit_has_saved_none(self):
        self.assertEqual(self.checkpoints_before_the_second_node("sync"), 3)
        self.assertEqual(self.checkpoints_before_the_second_node("exit"), 0)

    def test_the_with_block_closes_the_connection_and_lets_an_error_through(self):
        with self.assertRaises(Dies), SqliteSaver.from_conn_string(":memory:") as saver:
            raise Dies
        with self.assertRaises(sqlite3.ProgrammingError):
            saver.conn.execute("SELECT 1")


class Lesson9TwoReviewersAtOnce(unittest.TestCase):
    def test_two_resumes_of_one_pause_both_run_the_next_node(self):
        both_answered, shipped = threading.Barrier(2), []

        def ask(state):
            day = interrupt("which day?")
            both_answered.wait(60)
            return {"day": day}

        builder = StateGraph(State).add_sequence([ask, ("ship", lambda state: shipped.append(1))])
        graph = builder.add_edge(START, "ask").compile(InMemorySaver())
        graph.invoke(INPUT, CONFIG)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda day: graph.invoke(Command(resume=day), CONFIG), ["Mon", "Tue"]))
        self.assertEqual(len(shipped), 2)

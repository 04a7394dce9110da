"""What Lesson 11 ("A graph inside walls") and its lab rely on LangGraph to do."""

import unittest
from typing import TypedDict

import offline  # noqa: F401
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

CONFIG = {"configurable": {"thread_id": "run"}}


class State(TypedDict):
    loop: int


class TheLauncherStaysOutside(unittest.TestCase):
    def setUp(self):
        self.saver = self.enterContext(SqliteSaver.from_conn_string(":memory:"))
        self.ran = []

    def launch(self, last_node, message):
        builder = StateGraph(State)
        builder.add_sequence([("work", lambda _: self.ran.append("work")), ("last", last_node)])
        graph = builder.add_edge(START, "work").compile(checkpointer=self.saver)
        return graph.invoke(message, CONFIG, durability="sync")

    def test_the_node_that_was_cut_short_starts_over_and_no_earlier_one_does(self):
        def commit(state):
            self.ran.append("commit")
            if self.ran.count("commit") == 1:
                raise ConnectionError

        with self.assertRaises(ConnectionError):
            self.launch(commit, {"loop": 1})
        self.launch(commit, None)
        self.assertEqual(self.ran, ["work", "commit", "commit"])

    def test_carrying_on_a_paused_or_finished_thread_answers_and_repeats_nothing(self):
        def gate(state):
            self.ran.append(interrupt("well?"))

        self.launch(gate, {"loop": 1})
        self.assertEqual(self.launch(gate, None)["__interrupt__"][0].value, "well?")
        self.launch(gate, Command(resume="yes"))
        self.assertEqual(self.launch(gate, None), {"loop": 1})
        self.assertEqual(self.ran, ["work", "yes"])

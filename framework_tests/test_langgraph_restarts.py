"""How LangGraph handles a thread that is invoked again after a crash or a restart.

If a test fails after an upgrade, edit the lesson that its class names.
"""

import sqlite3
import threading
import unittest
from contextlib import closing
from typing import TypedDict

import offline  # noqa: F401
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.errors import EmptyInputError
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

CONFIG = {"configurable": {"thread_id": "t"}}


class State(TypedDict, total=False):
    answer: str
    mode: str


class Dies(BaseException):
    pass


class Lesson9Restarts(unittest.TestCase):
    def setUp(self):
        self.dying = False
        self.saver = InMemorySaver()
        self.graph = self.build(self.saver)

    def build(self, saver):
        def first(state, config):
            return {"mode": config["configurable"].get("__pregel_durability", "default")}

        def ask(state):
            answer = interrupt("well?")
            if self.dying:
                raise Dies
            return {"answer": answer}

        return StateGraph(State).add_sequence([first, ask]).add_edge(START, "first").compile(saver)

    def assert_dropped(self, state):
        self.assertIn("__interrupt__", state)
        self.assertNotIn("answer", state)

    def test_an_unknown_thread_drops_the_answer(self):
        self.assert_dropped(self.graph.invoke(Command(resume="yes"), CONFIG))

    def test_a_thread_that_is_off_its_pause_drops_the_answer(self):
        self.graph.invoke({}, CONFIG)
        self.graph.invoke({}, CONFIG, interrupt_before=["first"])
        self.assert_dropped(self.graph.invoke(Command(resume="yes"), CONFIG))

    def test_a_finished_thread_ignores_the_answer(self):
        self.graph.invoke({}, CONFIG)
        self.graph.invoke(Command(resume="yes"), CONFIG)
        self.assertEqual(self.graph.invoke(Command(resume="no"), CONFIG)["answer"], "yes")

    def test_none_needs_a_checkpoint(self):
        with self.assertRaises(EmptyInputError):
            self.graph.invoke(None, CONFIG)

    def leave_an_answer(self):
        self.graph.invoke({}, CONFIG)
        self.dying = True
        with self.assertRaises(Dies):
            self.graph.invoke(Command(resume="left"), CONFIG, durability="sync")
        self.dying = False

    def test_none_delivers_an_answer_that_was_left(self):
        self.leave_an_answer()
        self.assertEqual(self.graph.invoke(None, CONFIG)["answer"], "left")

    def test_fresh_input_does_not(self):
        self.leave_an_answer()
        self.assert_dropped(self.graph.invoke({}, CONFIG))

    def test_next_can_be_empty_in_the_middle_of_a_run(self):
        self.graph.invoke({}, CONFIG)
        checkpoints = self.saver.storage["t"][""]
        del checkpoints[max(checkpoints)]
        self.assertEqual(self.graph.get_state(CONFIG).next, ())

    def test_a_node_can_tell_whether_sync_was_asked_for(self):
        self.assertEqual(self.graph.invoke({}, CONFIG)["mode"], "default")
        self.assertEqual(self.graph.invoke({}, CONFIG, durability="sync")["mode"], "sync")

    def test_by_default_a_node_does_not_wait_for_the_last_checkpoint(self):
        started, put = threading.Event(), self.saver.put

        def held_back(*arguments):
            self.assertTrue(started.wait(60))
            return put(*arguments)

        self.saver.put = held_back
        builder = StateGraph(State).add_node("go", lambda state: started.set())
        builder.add_edge(START, "go").compile(self.saver).invoke({}, CONFIG)

    def test_checkpoints_are_written_from_another_thread(self):
        with (
            closing(sqlite3.connect(":memory:")) as connection,
            self.assertRaisesRegex(sqlite3.ProgrammingError, "same thread"),
        ):
            self.build(SqliteSaver(connection)).invoke({}, CONFIG, durability="sync")


class LoopState(TypedDict):
    loop: int


class Lesson11TheLauncherStaysOutside(unittest.TestCase):
    def setUp(self):
        self.saver = self.enterContext(SqliteSaver.from_conn_string(":memory:"))
        self.ran = []

    def launch(self, last_node, message):
        builder = StateGraph(LoopState)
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


class LoanState(TypedDict):
    loan: str
    paid: int


def pay(state):
    return {"paid": state.get("paid", 0) + 1}


def paying_before(call):
    builder = StateGraph(LoanState).add_sequence([pay, ("call", call)])
    return builder.add_edge(START, "pay").compile(InMemorySaver())


class Lesson13Payments(unittest.TestCase):
    def test_a_node_that_died_runs_again_on_the_same_payment(self):
        payments_seen = []

        def call(state):
            payments_seen.append(state["paid"])
            raise ConnectionAbortedError

        graph = paying_before(call)
        for message in ({"loan": "a"}, None):
            with self.assertRaises(ConnectionAbortedError):
                graph.invoke(message, CONFIG, durability="sync")
        self.assertEqual(payments_seen, [1, 1])

    def test_fresh_input_starts_over_on_the_old_state_paused_or_finished(self):
        for call in (lambda state: interrupt("?"), lambda state: None):
            graph = paying_before(call)
            self.assertEqual([graph.invoke({"loan": "a"}, CONFIG)["paid"] for _ in "12"], [1, 2])

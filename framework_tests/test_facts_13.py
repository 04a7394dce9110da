"""What Lesson 13 says of LangGraph."""

import unittest
from typing import TypedDict

import offline  # noqa: F401
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

CONFIG = {"configurable": {"thread_id": "t"}}


class State(TypedDict):
    loan: str
    paid: int


def pay(state):
    return {"paid": state.get("paid", 0) + 1}


def paying_before(call):
    builder = StateGraph(State).add_sequence([pay, ("call", call)])
    return builder.add_edge(START, "pay").compile(InMemorySaver())


class Lesson13(unittest.TestCase):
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

"""How LangGraph handles interrupts and resume values.

If a test fails after an upgrade, edit the lesson that its class names.
"""

import unittest
from typing import TypedDict

import offline  # noqa: F401
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

CONFIG = {"configurable": {"thread_id": "t"}, "recursion_limit": 3}


class State(TypedDict):
    n: int


def one_node(node):
    return StateGraph(State).add_node("node", node).add_edge(START, "node")


def paused(node):
    graph = one_node(node).compile(checkpointer=InMemorySaver())
    graph.invoke({"n": 0}, CONFIG)
    return graph


class Lesson7Interrupts(unittest.TestCase):
    def test_the_obvious_migration_a_resume_value_sticks_to_a_node_that_raised(self):
        def node(state):
            raise ValueError(interrupt("?"))

        graph = paused(node)
        for answer in ("first", "second"):
            with self.assertRaisesRegex(ValueError, "first"):
                graph.invoke(Command(resume=answer), CONFIG)

    def test_a_resumed_node_starts_over(self):
        starts = []
        graph = paused(lambda state: starts.append(1) or {"n": interrupt("?")})
        self.assertEqual(graph.get_state(CONFIG).next, ("node",))
        graph.invoke(Command(resume=7), CONFIG)
        self.assertEqual(len(starts), 2)

    def test_when_a_decision_is_refused_a_loop_replays_earlier_answers(self):
        seen = []

        def node(state):
            while "good" not in seen:
                seen.append(interrupt("?"))

        graph = paused(node)
        for answer in ("bad", "good"):
            graph.invoke(Command(resume=answer), CONFIG)
        self.assertEqual(seen, ["bad", "bad", "good"])

    def test_the_graph_a_goto_does_not_cancel_an_edge(self):
        ran = []
        builder = one_node(lambda state: Command(goto="a")).add_edge("node", "b")
        for name in "ab":
            builder.add_node(name, lambda state, name=name: ran.append(name))
        builder.compile().invoke({"n": 0})
        self.assertEqual(sorted(ran), ["a", "b"])

    def test_a_recursion_limit_is_not_a_budget_it_refills_at_each_invoke(self):
        builder = one_node(lambda state: {"n": state["n"] + 1}).add_edge("node", "node")
        graph = builder.compile(checkpointer=InMemorySaver())
        counts = []
        for message in ({"n": 0}, None):
            with self.assertRaises(GraphRecursionError):
                graph.invoke(message, CONFIG)
            counts.append(graph.get_state(CONFIG).values["n"])
        self.assertGreaterEqual(counts[1], 2 * counts[0])

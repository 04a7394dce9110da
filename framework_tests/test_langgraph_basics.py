"""How LangGraph handles state, edges, threads and resume values, as Lesson 7 introduces them.

If a test fails after an upgrade, edit the lesson that its class names.
"""

import operator
import unittest
from typing import Annotated, TypedDict

import offline  # noqa: F401
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

CONFIG = {"configurable": {"thread_id": "t"}}


class State(TypedDict):
    kept: object
    value: object


class Logged(TypedDict):
    latest: list[str]
    log: Annotated[list[str], operator.add]


def one_node(node, schema=State):
    return StateGraph(schema).add_node("node", node).add_edge(START, "node")


class Lesson7State(unittest.TestCase):
    def test_a_key_that_an_update_leaves_out_keeps_its_value(self):
        for update, value in (({"value": 2}, 2), ({}, 1), (None, 1)):
            graph = one_node(lambda state, update=update: update).compile()
            self.assertEqual(graph.invoke({"kept": 0, "value": 1}), {"kept": 0, "value": value})

    def test_an_undeclared_key_vanishes_from_the_input_and_from_an_update(self):
        graph = one_node(lambda state: {"value": list(state), "other": 1}).compile()
        self.assertEqual(graph.invoke({"kept": 0, "extra": 1}), {"kept": 0, "value": ["kept"]})

    def test_a_declared_key_has_no_default(self):
        with self.assertRaises(KeyError):
            one_node(lambda state: {"kept": state["value"]}).compile().invoke({"kept": 0})

    def test_a_node_that_assigns_to_its_state_changes_nothing(self):
        graph = one_node(lambda state: state.update(value=2)).compile()
        self.assertEqual(graph.invoke({"value": 1}), {"value": 1})

    def test_a_reducer_combines_and_a_plain_key_is_replaced(self):
        graph = one_node(lambda state: {"latest": ["b"], "log": ["b"]}, Logged).compile()
        result = graph.invoke({"latest": ["a"], "log": ["a"]})
        self.assertEqual(result, {"latest": ["b"], "log": ["a", "b"]})


class Lesson7Routers(unittest.TestCase):
    def test_a_router_sees_the_update_of_its_node(self):
        seen = []
        builder = one_node(lambda state: {"value": 2})
        builder.add_conditional_edges("node", lambda state: seen.append(state["value"]) or [])
        builder.compile().invoke({"value": 1})
        self.assertEqual(seen, [2])

    def test_an_unknown_name_ends_the_run_with_only_a_warning(self):
        builder = one_node(lambda state: None).add_conditional_edges("node", lambda state: "nope")
        with self.assertLogs("langgraph", "WARNING"):
            self.assertEqual(builder.compile().invoke({"value": 1}), {"value": 1})

    def test_an_answer_that_the_table_lacks_raises(self):
        builder = one_node(lambda state: None)
        builder.add_conditional_edges("node", lambda state: "nope", {"again": "node"})
        with self.assertRaises(KeyError):
            builder.compile().invoke({"value": 1})


class Lesson7Threads(unittest.TestCase):
    def setUp(self):
        self.graph = one_node(lambda state: {"log": ["ran"]}, Logged).compile(InMemorySaver())
        self.graph.invoke({"log": ["input"]}, CONFIG)

    def test_the_input_makes_two_checkpoints_and_each_step_one(self):
        history = [each.next for each in self.graph.get_state_history(CONFIG)]
        self.assertEqual(history, [(), ("node",), (START,)])

    def test_an_unused_thread_is_empty(self):
        self.assertEqual(self.graph.get_state({"configurable": {"thread_id": "u"}}).values, {})

    def test_an_input_starts_again_on_top_of_the_old_state(self):
        result = self.graph.invoke({"log": ["input"]}, CONFIG)
        self.assertEqual(result["log"], ["input", "ran", "input", "ran"])


class Lesson7ResumeValues(unittest.TestCase):
    def resume(self, answer, saver):
        graph = one_node(lambda state: {"value": interrupt("?")}).compile(saver)
        graph.invoke({"kept": 0}, CONFIG)
        return graph.invoke(Command(resume=answer), CONFIG)

    def test_a_value_arrives_unchecked_and_unchanged(self):
        for answer in (True, False, "no", 1):
            self.assertEqual(repr(self.resume(answer, InMemorySaver())["value"]), repr(answer))

    def test_none_raises(self):
        with self.assertRaises(UnboundLocalError):
            self.resume(None, InMemorySaver())

    def test_an_empty_dict_pauses_again(self):
        self.assertIn("__interrupt__", self.resume({}, InMemorySaver()))

    def test_a_resume_needs_a_checkpointer(self):
        with self.assertRaises(RuntimeError):
            self.resume("yes", None)

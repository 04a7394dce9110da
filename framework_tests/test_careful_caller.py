"""The careful caller as a service uses it: on LangGraph's own savers, with no explorer."""

import asyncio
import unittest
from unittest import mock

import offline  # noqa: F401
from crash_graphs import chain, next_order, pay, review
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Send, interrupt

from handrail.testing import Answer, Input, acall_carefully, call_carefully, read_thread

CONFIG = {"configurable": {"thread_id": "order-1"}}
NODES = (review, pay, next_order, ("review_b", review), ("pay_b", pay))


class CarefulCallerTest(unittest.TestCase):
    def test_stale_messages_are_dropped(self):
        graph = chain(*NODES, checkpointer=InMemorySaver())
        early = call_carefully(graph, Answer("unknown", True), CONFIG)
        self.assertEqual((early.started, early.accepted), (False, False))
        (first,) = call_carefully(graph, Input({"order": "A"}), CONFIG).pauses
        (second,) = call_carefully(graph, Answer(first.id, True), CONFIG).pauses
        for stale in (Answer(first.id, True), Input({"order": "A"})):
            status = call_carefully(graph, stale, CONFIG)
            self.assertEqual((status.accepted, status.pauses), (False, (second,)))
        self.assertTrue(call_carefully(graph, Answer(second.id, None), CONFIG).finished)
        self.assertEqual(read_thread(graph, CONFIG).values["log"], ["paid A"])

    def test_a_thread_takes_each_input_with_an_id_once(self):
        async def serve():
            async with AsyncSqliteSaver.from_conn_string(":memory:") as saver:
                graph = chain(pay, checkpointer=saver)
                for order in "ABAB":
                    status = await acall_carefully(graph, Input({"order": order}, order), CONFIG)
                return status

        self.assertEqual(asyncio.run(serve()).values["log"], ["paid A", "paid B"])

    def test_an_error_before_a_question_does_not_hide_it_and_one_after_does_not_repeat_it(self):
        failing = {"before", "after"}

        def fail_once(when):
            if when in failing:
                failing.remove(when)
                raise ConnectionError(when)

        def shaky_review(state):
            fail_once("before")
            update = review(state)
            fail_once("after")
            return update

        graph = chain(shaky_review, pay, checkpointer=InMemorySaver())
        self.assertRaises(ConnectionError, call_carefully, graph, Input({"order": "A"}), CONFIG)
        (pause,) = call_carefully(graph, None, CONFIG).pauses
        self.assertRaises(ConnectionError, call_carefully, graph, Answer(pause.id, True), CONFIG)
        self.assertEqual(read_thread(graph, CONFIG).pauses, ())
        self.assertEqual(call_carefully(graph, None, CONFIG).values["log"], ["paid A"])

    def test_a_crowd_of_questions_is_read_with_two_loads_of_the_checkpoint(self):
        builder = StateGraph(dict).add_node("ask", lambda n: interrupt(n))
        builder.add_conditional_edges(START, lambda _: [Send("ask", n) for n in range(20)])
        saver = InMemorySaver()
        graph = builder.compile(checkpointer=saver)
        graph.invoke({}, CONFIG)
        with mock.patch.object(saver, "get_tuple", wraps=saver.get_tuple) as load:
            self.assertEqual(len(read_thread(graph, CONFIG).pauses), 20)
        self.assertEqual(load.call_count, 2)

    def test_a_bare_value_is_refused(self):
        with self.assertRaisesRegex(TypeError, "Wrap it in Input"):
            call_carefully(chain(pay), {"order": "A"}, CONFIG)

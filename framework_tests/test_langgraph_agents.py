"""How LangGraph handles tool calls, streaming, Send and subgraphs.

If a test fails after an upgrade, edit the lesson that its class names.
"""

import asyncio
import operator
import unittest
from contextlib import aclosing
from typing import Annotated, TypedDict

import offline  # noqa: F401
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import InvalidUpdateError
from langgraph.graph import END, START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, Send, interrupt

from handrail.testing import ScriptedModel, asks, broken_json

CONFIG = {"configurable": {"thread_id": "t"}}


class Log(TypedDict):
    log: Annotated[list[str], operator.add]
    left: int


@tool
def share(people: int) -> float:
    """Split the bill."""
    return 60 / people


def one_node(node, state=MessagesState):
    return StateGraph(state).add_node("only", node).add_edge(START, "only").compile(InMemorySaver())


def said(reply):
    return {"messages": [ScriptedModel(script=[reply]).invoke("?")]}


class Lesson12EveryCallGetsAnAnswer(unittest.TestCase):
    def test_add_messages_replaces_a_known_id(self):
        merged = add_messages([AIMessage("old", id="a")], [AIMessage("new", id="a")])
        self.assertEqual([message.text for message in merged], ["new"])

    def test_the_prebuilt_parts_do_not_see_broken_json(self):
        state = said(broken_json("share"))
        self.assertEqual(tools_condition(state), END)
        self.assertEqual(len(one_node(ToolNode([share])).invoke(state, CONFIG)["messages"]), 1)

    def test_a_tool_that_raises_takes_the_graph_down_by_default(self):
        with self.assertRaises(ZeroDivisionError):
            one_node(ToolNode([share])).invoke(said(asks("share", people=0)), CONFIG)


class Lesson12ApproveTheCall(unittest.TestCase):
    def test_answers_come_back_in_order_and_work_between_them_repeats(self):
        heard = []

        def node(state):
            for question in "ab":
                heard.append(interrupt(question))

        graph = one_node(node)
        for message in ({"messages": []}, Command(resume="first"), Command(resume="second")):
            graph.invoke(message, CONFIG)
        self.assertEqual(heard, ["first", "first", "second"])


class Lesson12Streaming(unittest.TestCase):
    def test_a_pause_is_an_update_and_no_message(self):
        graph = one_node(lambda state: interrupt("well?"))
        events = graph.stream({"messages": []}, CONFIG, stream_mode=["messages", "updates"])
        [(mode, data)] = events
        self.assertEqual((mode, data["__interrupt__"][0].value), ("updates", "well?"))

    def test_closing_the_stream_cancels_the_node(self):
        ended = []

        async def node(state):
            try:
                await ScriptedModel(script=["Hello"]).ainvoke("?")
                await asyncio.Event().wait()
            finally:
                ended.append("cancelled")

        async def leave_early():
            events = one_node(node).astream({"messages": []}, CONFIG, stream_mode="messages")
            async with aclosing(events):
                await anext(events)
                self.assertEqual(ended, [])
            self.assertEqual(ended, ["cancelled"])

        asyncio.run(leave_early())

    def test_a_streamed_call_that_was_cut_short_is_completed(self):
        [chunk] = ScriptedModel(script=[broken_json("pay", '{"cents": 12')]).stream("?")
        self.assertEqual(chunk.tool_calls[0]["args"], {"cents": 12})


class Lesson12ManyWorkers(unittest.TestCase):
    def batch_of_two(self, worker):
        builder = StateGraph(Log).add_node("pay", lambda state: {"log": ["pay"]})
        builder.add_node("work", worker).add_edge(START, "pay").add_edge("work", "pay")
        builder.add_conditional_edges(
            "pay", lambda state: [] if "a" in state["log"] else [Send("work", x) for x in "ab"]
        )
        return builder.compile().invoke({"log": []})

    def test_the_next_node_runs_once_a_batch_and_no_sends_end_the_run(self):
        state = self.batch_of_two(lambda name: {"log": [name]})
        self.assertEqual(state["log"], ["pay", "a", "b", "pay"])

    def test_two_writes_need_a_reducer(self):
        self.assertRaises(InvalidUpdateError, self.batch_of_two, lambda name: {"left": 1})


class Lesson12APauseInsideASubgraph(unittest.TestCase):
    def inner(self, writes, checkpointer=None):
        steps = [("write", lambda state: writes.append(1)), ("sign", lambda state: interrupt("?"))]
        builder = StateGraph(Log).add_sequence(steps).add_edge(START, "write")
        return builder.compile(checkpointer=checkpointer)

    def test_finished_nodes_repeat_only_without_checkpoints(self):
        for checkpointer, times in ((None, 1), (False, 2)):
            writes = []
            graph = one_node(self.inner(writes, checkpointer), Log)
            graph.invoke({"log": []}, CONFIG)
            graph.invoke(Command(resume={"log": ["signed"]}), CONFIG)
            self.assertEqual(len(writes), times)

    def test_except_exception_swallows_it(self):
        inner = self.inner([])

        def outer(state):
            try:
                return inner.invoke(state)
            except Exception:
                return {"log": ["swallowed"]}

        self.assertEqual(one_node(outer, Log).invoke({"log": []}, CONFIG), {"log": ["swallowed"]})

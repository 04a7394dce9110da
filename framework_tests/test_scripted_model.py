"""The scripted chat model follows its script, however it is called."""

import asyncio
import operator
import unittest
from functools import reduce

import offline  # noqa: F401
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool

from handrail.testing import (
    BadRequest,
    RateLimited,
    ScriptedModel,
    ScriptEnded,
    Stalls,
    asks,
    at_once,
    broken_json,
    cut_off,
    pairing_fault,
)


@tool
def lookup(topic: str) -> str:
    """Read a fact."""
    return topic


def plain(topic: str) -> str:
    """A function that is no tool yet."""
    return topic


async def gathered(chunks):
    return [chunk async for chunk in chunks]


WAYS = {
    "invoke": lambda model: model.invoke("hi"),
    "ainvoke": lambda model: asyncio.run(model.ainvoke("hi")),
    "stream": lambda model: reduce(operator.add, model.stream("hi")),
    "astream": lambda model: reduce(operator.add, asyncio.run(gathered(model.astream("hi")))),
}


class Replies(unittest.TestCase):
    def test_every_way_of_calling_gives_the_same_replies(self):
        mixed = at_once(asks("lookup", topic="cafe"), asks("invented"), broken_json("lookup"))
        script = [" Two  words\n", mixed, cut_off("We open at"), "", RateLimited(7), Stalls("We")]
        for name, call in WAYS.items():
            with self.subTest(name):
                model = ScriptedModel(script=script)
                self.assertEqual(call(model).content, " Two  words\n")
                reply = call(model)
                self.assertEqual(
                    [(each["id"], each["name"], each["args"]) for each in reply.tool_calls],
                    [("call_2_1", "lookup", {"topic": "cafe"}), ("call_2_2", "invented", {})],
                )
                self.assertEqual([each["id"] for each in reply.invalid_tool_calls], ["call_2_3"])
                self.assertEqual(call(model).response_metadata["finish_reason"], "length")
                self.assertEqual(call(model).response_metadata["finish_reason"], "stop")
                with self.assertRaises(RateLimited) as caught:
                    call(model)
                self.assertEqual(caught.exception.retry_after, 7)
                self.assertRaises(TimeoutError, call, model)
                self.assertRaisesRegex(ScriptEnded, "request 7", call, model)

    def test_a_reply_given_empty_metadata_gets_no_finish_reason(self):
        model = ScriptedModel(script=[AIMessage("Hi.", response_metadata={}), AIMessage("Hi.")])
        self.assertEqual(model.invoke("hi").response_metadata, {})
        self.assertEqual(model.invoke("hi").response_metadata, {"finish_reason": "stop"})

    def test_a_stalled_reply_streams_its_text_first(self):
        chunks = ScriptedModel(script=[Stalls("We open")]).stream("hi")
        self.assertEqual([next(chunks).content, next(chunks).content], ["We", " open"])
        self.assertRaises(TimeoutError, next, chunks)

    def test_one_reply_given_twice_gets_new_ids(self):
        same = asks("lookup", topic="cafe")
        model = ScriptedModel(script=lambda messages: same)
        first, second = model.invoke("hi"), model.invoke("hi")
        self.assertNotEqual(first.id, second.id)
        self.assertNotEqual(first.tool_calls[0]["id"], second.tool_calls[0]["id"])

    def test_requests_are_kept_with_the_tools_on_offer(self):
        model = ScriptedModel(script=lambda messages: messages[-1].text.upper())
        self.assertEqual(model.bind_tools([lookup, plain]).invoke("hi").text, "HI")
        model.invoke("again")
        self.assertEqual([each.tools for each in model.requests], [("lookup", "plain"), ()])
        self.assertEqual(model.requests[1].messages[0].text, "again")


class Pairing(unittest.TestCase):
    def test_a_refused_request_is_seen_first(self):
        seen = []
        model = ScriptedModel(script=[], on_request=seen.append)
        self.assertRaises(BadRequest, model.invoke, [ToolMessage("", tool_call_id="stray")])
        self.assertEqual([each.messages[0].tool_call_id for each in seen], ["stray"])

    def test_each_call_needs_one_answer_before_anything_else(self):
        calls = ScriptedModel(script=[at_once(asks("a"), broken_json("b"))]).invoke("hi")
        a, b = (ToolMessage("", tool_call_id=f"call_1_{number}") for number in (1, 2))
        self.assertIsNone(pairing_fault([calls, b, a, AIMessage("done"), calls, a, b]))
        for wrong in ([calls, a], [calls, a, b, b], [a], [calls, a, HumanMessage("hi"), b]):
            with self.subTest(wrong), self.assertRaises(BadRequest):
                ScriptedModel(script=["never said"]).invoke(wrong)

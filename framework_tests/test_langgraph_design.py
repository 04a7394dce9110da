"""What Lesson 2 says of Pydantic, and Lesson 13 of an input that is sent again.

If a test fails after an upgrade, edit the lesson that its class names.
"""

import operator
import unittest
from typing import Annotated, Literal, TypedDict

import offline  # noqa: F401
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt
from pydantic import BaseModel, ConfigDict, ValidationError

CONFIG = {"configurable": {"thread_id": "t"}}


class Lax(BaseModel):
    tool: Literal["lookup"] = "lookup"
    number: int


class Strict(Lax):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class Lesson2Pydantic(unittest.TestCase):
    def test_the_defaults_repair_what_the_two_settings_refuse(self):
        self.assertEqual(Strict.model_validate({"number": 1}).number, 1)
        for change in ({"number": "1"}, {"number": 1.0}, {"number": True}, {"dry_run": True}):
            with self.subTest(change):
                proposal = {"number": 1} | change
                repaired = Lax.model_validate(proposal)
                self.assertEqual(repaired.model_dump(), {"tool": "lookup", "number": 1})
                self.assertIs(type(repaired.number), int)
                with self.assertRaises(ValidationError):
                    Strict.model_validate(proposal)

    def test_langchain_reads_a_tools_arguments_with_it(self):
        @tool
        def booking(number: int) -> str:
            """Show a booking."""
            return repr(number)

        self.assertTrue(issubclass(booking.args_schema, BaseModel))
        self.assertEqual(booking.invoke({"number": "7"}), "7")


class Loan(TypedDict, total=False):
    notes: Annotated[list, operator.add]
    approved: bool


class Lesson13EveryWayToArrive(unittest.TestCase):
    def answered(self, crashes):
        """A graph with one router, whose review has had its answer and may have died on it."""
        failures = [ConnectionAbortedError] if crashes else []

        def review(state):
            answer = interrupt("lend it?")
            if failures:
                raise failures.pop()
            return {"approved": answer}

        builder = StateGraph(Loan).add_node(review)
        for source in (START, "review"):
            builder.add_conditional_edges(source, lambda s: END if s.get("approved") else "review")
        graph = builder.compile(checkpointer=InMemorySaver())
        graph.invoke({"notes": ["fragile"]}, CONFIG)
        if crashes:
            with self.assertRaises(ConnectionAbortedError):
                graph.invoke(Command(resume=True), CONFIG)
        else:
            graph.invoke(Command(resume=True), CONFIG)
        return graph

    def test_a_repeat_goes_straight_to_the_end_and_through_the_reducer(self):
        result = self.answered(crashes=False).invoke({"notes": ["fragile"]}, CONFIG)
        self.assertEqual(result, {"notes": ["fragile", "fragile"], "approved": True})

    def test_an_input_overwrites_the_keys_that_it_holds(self):
        result = self.answered(crashes=False).invoke({"approved": False}, CONFIG)
        self.assertIn("__interrupt__", result)

    def test_none_keeps_an_answer_that_the_input_discards(self):
        self.assertIs(self.answered(crashes=True).invoke(None, CONFIG)["approved"], True)
        self.assertIn("__interrupt__", self.answered(crashes=True).invoke({"notes": []}, CONFIG))

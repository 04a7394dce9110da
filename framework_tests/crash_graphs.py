"""Small graphs for the tests of `crash_test`, and the receiver that they pay."""

import operator
import unittest
from typing import Annotated, TypedDict

import offline  # noqa: F401
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

from handrail.testing import Effect, crash_test

YES_OR_NO = {"approve": True, "reject": False}


class Order(TypedDict, total=False):
    order: str
    key: str
    approved: bool
    log: Annotated[list, operator.add]


class Bank:
    def pay(self, order, key=None, amount=10):
        return f"paid {order}"


bank = Bank()
PAY = Effect((bank, "pay"), key="key")
GUARDED_PAY = Effect((bank, "pay"), key="key", needs_approval=True)


def chain(*nodes, schema=Order, **options):
    """The nodes in a row. Each is a function, or a name and a function."""
    first = nodes[0][0] if isinstance(nodes[0], tuple) else nodes[0].__name__
    return StateGraph(schema).add_sequence(nodes).add_edge(START, first).compile(**options)


def review(state):
    return {"approved": interrupt(f"Pay order {state['order']}?")}


def pay(state):
    if state.get("approved", True):
        return {"log": [bank.pay(state["order"], key=state["order"])]}


def pay_without_key(state):
    return {"log": [bank.pay(state["order"])]}


def next_order(state):
    return {"order": "B"}


def two_payments():
    return chain(review, pay, next_order, ("review_b", review), ("pay_b", pay))


def check(graph, effect=PAY, **options):
    return crash_test(graph, {"order": "A"}, effects=[effect] if effect else [], **options)


class CrashTestCase(unittest.TestCase):
    def assert_breaks(self, report, rule, text="", at_fault="graph"):
        self.assertIsNotNone(report.story, str(report))
        self.assertEqual((report.story.rule.name, report.at_fault), (rule, at_fault), str(report))
        self.assertIn(text, " ".join(str(report).split()))

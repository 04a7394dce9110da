"""What the test_pairs_* files share: the outside world of their agents, and the test of a pair.

A pair is a broken agent and its mended twin. A number in brackets is an issue of
langchain-ai/langgraph in which a user met that behaviour.
"""

import re
import unittest
from typing import Annotated, TypedDict

import offline  # noqa: F401
from langgraph.graph import END, START, StateGraph

from handrail.testing import crash_test

YES_OR_NO = {"approve": "yes", "reject": "no"}
DECISIONS = {
    "approve": {"decisions": [{"type": "approve"}]},
    "reject": {"decisions": [{"type": "reject"}]},
}


class Office:
    """The services that the agents call."""

    def book(self, room, request_id=None):
        return f"booked {room}"

    def pay(self, invoice, amount, key=None):
        return f"paid {invoice}"

    def mail(self, to, text, key=None):
        return f"mailed {to}"

    async def ship(self, parcel, key=None):
        return f"shipped {parcel}"


office = Office()


class Job(TypedDict, total=False):
    request: str
    answer: str
    result: str
    log: Annotated[list, lambda old, new: old + new]


def chain(*nodes, state=Job, context=None, **compile_options):
    """Compile the functions as nodes that run one after another."""
    builder = StateGraph(state, context_schema=context).add_sequence(nodes)
    builder.add_edge(START, nodes[0].__name__).add_edge(nodes[-1].__name__, END)
    return builder.compile(**compile_options)


class PairTest(unittest.TestCase):
    def assert_pair(self, broken, twin, *, rule, words, at_fault="graph", mend=None, **options):
        """`broken` breaks `rule` within one fault, and `twin` passes at two.

        `words` stand in the report in their order. `mend` holds the twin's own options.
        """
        options.setdefault("input", {"request": "r1"})
        report = crash_test(broken, **options)
        self.assertEqual((report.outcome, report.at_fault), ("failed", at_fault), str(report))
        self.assertEqual(report.story.rule.name, rule, str(report))
        self.assertRegex(" ".join(str(report).split()), ".*".join(map(re.escape, words)))
        crash_test(twin, **(options | (mend or {})), faults=2).assert_passed()

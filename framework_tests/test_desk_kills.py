"""A sample of the kills that tools/kill_desk.py makes, and proof that they can find a fault."""

import sys
import unittest
from dataclasses import replace
from unittest.mock import patch

import offline  # noqa: F401

from handrail.engine import Phase, work
from handrail.labs.desk.proof.campaigns import at_boundaries, at_random, simulated
from handrail.labs.desk.proof.simulated import NO_CRASH, simulate
from handrail.labs.desk.proof.situations import SITUATIONS, broken_promises

TIGHT = "ask, with no budget to spare"
# Without fork each child imports LangGraph anew, so the sample is thinner.
THINNING = 1 if sys.platform == "linux" else 8


class Kills(unittest.TestCase):
    def assert_survived(self, campaign):
        kills = list(campaign)
        self.assertEqual([kill for kill in kills if kill.problems], [])
        return kills

    def test_the_boundaries_of_an_approval(self):
        kills = self.assert_survived(at_boundaries("approve", THINNING))
        left = {kill.ending.left.phase for kill in kills}
        self.assertLessEqual({Phase.REVIEW, Phase.APPROVED}, left)

    def test_the_boundaries_of_an_ask(self):
        kills = self.assert_survived(at_boundaries(TIGHT, 2 * THINNING))
        self.assertIn(None, [kill.ending.left for kill in kills])

    def test_random_moments(self):
        kills = self.assert_survived(at_random(16 // THINNING, 7, ["approve", TIGHT]))
        self.assertEqual(len(kills), 16 // THINNING)


class TheProofCanFail(unittest.TestCase):
    def test_an_engine_that_calls_again_for_free_breaks_a_promise(self):
        mark_call = work.mark_call

        def for_free(job, lookup):
            return mark_call(job, replace(lookup, started=False))

        with patch.object(work, "mark_call", for_free):
            crashes = simulate(SITUATIONS[TIGHT])
        end = crashes["before the Engine saves fact_read"].ending
        self.assertEqual(
            broken_promises(SITUATIONS[TIGHT], end), ["the tool's budget was exceeded"]
        )

    def test_a_wrong_simulation_is_contradicted(self):
        crashes = simulated("approve")
        blind = dict.fromkeys(crashes, crashes[NO_CRASH])
        with patch("handrail.labs.desk.proof.campaigns.simulated", lambda name: blind):
            first, *_, last = at_boundaries("approve", 12)
        self.assertIn("no simulated crash ends as this kill did", first.problems[0])
        self.assertIn("the simulated crash left", last.problems[0])

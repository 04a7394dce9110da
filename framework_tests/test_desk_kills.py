"""A sample of the kills that tools/kill_desk.py makes, and proof that they can find a fault."""

import sys
import unittest
from dataclasses import replace
from unittest.mock import patch

import offline

from handrail.engine import Phase, work

sys.path.insert(0, str(offline.ROOT / "tools"))

from desk_simulation import NO_CRASH, SITUATIONS, broken_promises, simulate
from kill_desk import at_boundaries, at_random, simulated_crashes

TIGHT = "ask, with no budget to spare"
# Without fork each child imports LangGraph anew, so the sample is thinner.
THINNING = 1 if sys.platform == "linux" else 8


class DeskKills(unittest.TestCase):
    def assert_survived(self, campaign):
        kills = list(campaign)
        self.assertEqual([kill for kill in kills if kill.problems], [])
        return kills

    def test_the_boundaries_of_an_approval(self):
        kills = self.assert_survived(at_boundaries("approve", THINNING))
        left = {kill.result.job_left.phase for kill in kills}
        self.assertLessEqual({Phase.REVIEW, Phase.APPROVED}, left)

    def test_the_boundaries_of_an_ask(self):
        kills = self.assert_survived(at_boundaries(TIGHT, 2 * THINNING))
        self.assertIn(None, [kill.result.job_left for kill in kills])

    def test_random_moments(self):
        kills = self.assert_survived(at_random(16 // THINNING, 7, ["approve", TIGHT]))
        self.assertEqual(len(kills), 16 // THINNING)


class TheCampaignCanFail(unittest.TestCase):
    def test_an_engine_that_calls_again_for_free_breaks_a_promise(self):
        mark_call = work.mark_call

        def for_free(job, lookup):
            return mark_call(job, replace(lookup, started=False))

        with patch.object(work, "mark_call", for_free):
            crashes = simulate(SITUATIONS[TIGHT])
        result = crashes["before the Engine saves fact_read"].result
        self.assertEqual(
            broken_promises(SITUATIONS[TIGHT], result), ["the tool's budget was exceeded"]
        )

    def test_a_wrong_simulation_is_contradicted(self):
        crashes = simulated_crashes("approve")
        blind = dict.fromkeys(crashes, crashes[NO_CRASH])
        with patch("kill_desk.simulated_crashes", lambda name: blind):
            first, *_, last = at_boundaries("approve", 12)
        self.assertIn("no simulated crash ends as this kill did", first.problems[0])
        self.assertIn("the simulated crash left", last.problems[0])

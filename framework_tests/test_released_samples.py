"""Graphs that release 0.1.0 left paused or killed are carried on by today's code.

project/tests/released holds the samples, and tests those that need no LangGraph.
"""

import sqlite3
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

import offline

sys.path.append(str(offline.ROOT / "project" / "tests"))

from released.stored import (
    assert_nothing_lost,
    differences,
    python,
    read_json,
    run,
    run_json,
    unpack,
)


class SampleCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()


class Desk(SampleCase):
    def setUp(self):
        super().setUp()
        unpack(self.folder, "desk")

    def step(self, *arguments, code=0):
        return run_json(self.folder, "desk", *arguments, code=code)

    def checkpoints(self):
        with closing(sqlite3.connect(self.folder / "desk/checkpoints.sqlite")) as database:
            return set(database.execute("SELECT thread_id, checkpoint_id FROM checkpoints"))

    def test_the_paused_run_is_approved_on_its_own_thread(self):
        released, before = read_json(self.folder / "desk-as-read.json"), self.checkpoints()
        job = self.step("approve", "lift", "--revision", 2)
        self.assertEqual((job["phase"], job["draft"]), ("FINALIZED", "Yes, to every floor."))
        self.assertEqual(job["receipt"]["digest"], released["list"][0]["digest"])
        *earlier, approved, finalized = self.step("history", "lift")
        assert_nothing_lost(differences(released["history"]["lift"], earlier))
        self.assertEqual((approved["kind"], finalized["kind"]), ("approved", "finalized"))
        # A desk that cannot use its checkpoints starts new ones, which would hide the loss.
        after = self.checkpoints()
        self.assertLess(before, after)
        self.assertEqual({thread for thread, _ in after}, {thread for thread, _ in before})

    def test_the_killed_run_resumes_without_paying_again(self):
        job = self.step("resume", "killed")
        self.assertEqual((job["phase"], job["planner_steps"], job["tool_calls"]), ("REVIEW", 2, 1))


@unittest.skipIf(sys.platform == "win32", "the walls lab needs sh, flock and process groups")
class WallsLab(SampleCase):
    def open_lab(self, sample, code):
        """Unpacks a lab, and checks that `status` says of it what the release said."""
        unpack(self.folder, sample)
        self.lab = self.folder / sample
        self.released = read_json(self.folder / f"{sample}-as-read.json")
        self.released["remote"] = str(self.lab / "remote.git")
        assert_nothing_lost(differences(self.released, self.walls("status", code=code)))

    def walls(self, *arguments, code=0):
        return run_json(self.folder, "walls", *arguments, "--dir", self.lab, code=code)

    def git(self, *arguments):
        command = ["git", "--git-dir", self.lab / "remote.git", *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout

    def assert_delivered_once(self, status, notice):
        expected = {
            "state": "complete",
            "audit_passed": True,
            "breaches": [],
            "loops": 2,
            "worker_calls": 3,
            "pull_requests": 1,
        }
        self.assertEqual({key: status[key] for key in expected}, expected)
        self.assertEqual(self.git("rev-list", "--count", f"main..{status['branch']}"), "1\n")
        self.assertIn(notice, self.git("diff", "main", status["branch"]))

    def test_the_paused_run_is_approved_and_completes(self):
        self.open_lab("walls-paused", code=0)
        self.assertEqual((self.released["state"], self.released["worker_calls"]), ("paused", 2))
        self.assert_delivered_once(self.walls("approve"), "The cafe opens at ten.")

    def test_drain_resumes_the_killed_run_and_then_takes_the_queue(self):
        self.open_lab("walls-killed", code=1)
        commit = self.git("rev-parse", "walls/0001")
        drained = self.walls("drain")
        killed, queued = drained["runs"]
        self.assert_delivered_once(killed, "The museum is closed on Mondays.")
        self.assertEqual(self.git("rev-parse", "walls/0001"), commit)
        self.assert_delivered_once(queued, "The lift is out of order.")
        self.assertEqual((drained["queued"], drained["refused"]), (0, []))
        self.assertEqual(self.released.keys() - killed.keys(), {"queued"})


class Incidents(SampleCase):
    def replay(self, *arguments):
        unpack(self.folder, "incidents")
        report = run_json(self.folder, "replay", "run", *arguments)
        keys = ("verdict", "baseline", "treatment", "earliest_divergence")
        return [report[key] for key in keys], report["runs"]["treatment"]["blocked"]

    def test_a_captured_incident_is_repaired_as_it_suggests(self):
        outcome, _ = self.replay("moved.json")
        self.assertEqual(outcome, ["repaired", "San Francisco", "Oakland", "selection"])

    def test_an_incident_of_a_user_s_own_graph_is_repaired(self):
        repair = ("--set", "letter_grams=100", "--expect", "2 euros")
        outcome, blocked = self.replay("overcharged.json", "--graph", "postage.py", *repair)
        self.assertEqual(outcome, ["repaired", "9 euros", "2 euros", "band"])
        self.assertEqual(blocked, ["email('2 euros')"])


class UsersCode(SampleCase):
    def test_an_instructor_s_graph_exercise_still_verifies(self):
        unpack(self.folder, "graph-course")
        verified = run(self.folder, "verify", "pay_in_a_graph", "--course", "graphs")
        self.assertIn("1 of 1 verified", verified)

    def test_a_project_from_new_agent_still_keeps_its_rules(self):
        unpack(self.folder, "agent")
        # The test itself allows three faults. One reaches the same imports and calls, and sooner.
        test = "from test_agent import *; print(explore(scenario, faults=1).outcome)"
        self.assertEqual(python(self.folder / "agent", "-c", test), "passed\n")

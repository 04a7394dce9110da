"""The review desk on real files: each step opens the folder anew, as its own process would."""

import json
import multiprocessing
import shutil
import sys
import tempfile
import time
import unittest
from pathlib import Path

import offline  # noqa: F401
from commands import run_handrail

from handrail.engine import QUESTION, ManualClock, Phase, Reason, Refused
from handrail.labs.desk import CHECKPOINTS, DeskReason, open_desk

CHILDREN = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


def decide_on_cue(folder, cue, results, reviewer, approve):
    cue.wait()
    with open_desk(folder, clock=ManualClock(5)) as desk:
        results.put((reviewer, approve, desk.decide("run", 1, reviewer, approve).refused))


class InAFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "my desk"


class Steps(InAFolder):
    def setUp(self):
        super().setUp()
        self.clock = ManualClock(5)
        self.checkpoints = self.folder / CHECKPOINTS
        self.step("ask", QUESTION, "run")

    def step(self, name, *arguments):
        with open_desk(self.folder, create=True, clock=self.clock) as desk:
            return getattr(desk, name)(*arguments)

    def approve(self, revision=1, reviewer="curator"):
        return self.step("decide", "run", revision, reviewer, True)

    def events(self):
        with open_desk(self.folder) as desk:
            return [event.kind for event in desk.engine.history("run")]

    def assert_finalized_once(self, outcome):
        self.assertEqual((outcome.refused, outcome.job.phase), (None, Phase.FINALIZED))
        self.assertEqual((outcome.job.tool_calls, self.events().count("finalized")), (1, 1))

    def test_a_revision_too_wide_for_a_checkpoint_is_only_stale(self):
        for revision in (2**64, -(2**64)):
            self.assertEqual(self.approve(revision).refused, Reason.STALE_REVISION)
        self.assertEqual(list(self.folder.glob("*.unusable")), [])
        self.assert_finalized_once(self.approve())

    def test_a_decision_is_bound_to_its_revision(self):
        self.step("revise", "run", "Closed today.")
        for revision in (1, 3):
            self.assertEqual(self.approve(revision).refused, Reason.STALE_REVISION)
        self.assertEqual(self.approve(2, "visitor").refused, Reason.UNKNOWN_REVIEWER)
        self.assert_finalized_once(self.approve(2))

    def test_a_draft_that_nobody_has_seen_cannot_be_approved(self):
        with open_desk(self.folder, clock=self.clock) as desk:
            desk.engine.start("unseen", QUESTION)
        outcome = self.step("decide", "unseen", 1, "curator", True)
        self.assertEqual((outcome.refused, outcome.job.draft), (DeskReason.NO_DRAFT, None))

    def test_a_second_decision_is_refused_even_if_it_is_the_same(self):
        job = self.approve().job
        again = (
            self.approve(),
            self.step("decide", "run", 1, "registrar", False),
            self.step("revise", "run", "Too late."),
        )
        for outcome in again:
            self.assertEqual((outcome.refused, outcome.job), (DeskReason.ALREADY_DECIDED, job))

    def test_an_unknown_run_is_refused(self):
        with self.assertRaises(Refused) as caught:
            self.step("decide", "ghost", 1, "curator", True)
        self.assertIs(caught.exception.reason, Reason.UNKNOWN_RUN)

    def test_the_deadline_itself_is_in_time(self):
        self.clock.advance(10)
        self.assert_finalized_once(self.approve())

    def test_a_missed_deadline_stops_the_run(self):
        self.clock.advance(11)
        for outcome in (self.step("revise", "run", "Late."), self.approve()):
            job = outcome.job
            self.assertEqual((outcome.refused, job.phase), (DeskReason.DEADLINE, Phase.STOPPED))
            self.assertEqual((job.revision, job.receipt), (1, None))

    def test_asking_again_under_one_id_makes_no_second_run(self):
        before = self.events()
        self.assertEqual(self.step("ask", QUESTION, "run").job.phase, Phase.REVIEW)
        self.assertEqual(self.events(), before)

    def test_lost_checkpoints(self):
        self.checkpoints.unlink()
        self.assert_finalized_once(self.approve())

    def test_lagging_checkpoints(self):
        old = self.checkpoints.read_bytes()
        self.step("revise", "run", "Closed today.")
        self.checkpoints.write_bytes(old)
        self.assertEqual(self.approve(1).refused, Reason.STALE_REVISION)
        self.assert_finalized_once(self.approve(2))
        self.checkpoints.write_bytes(old)
        self.assertEqual(self.approve(2).refused, DeskReason.ALREADY_DECIDED)

    def test_checkpoints_that_are_no_database_are_kept_aside(self):
        self.checkpoints.write_bytes(b"not a database" * 100)
        self.assert_finalized_once(self.approve())
        kept = self.folder / f"{CHECKPOINTS}.unusable"
        self.assertEqual(kept.read_bytes(), b"not a database" * 100)

    def test_checkpoints_damaged_anywhere(self):
        sound, original = self.checkpoints.read_bytes(), self.folder
        for start in range(0, len(sound), 2048):
            with self.subTest(start=start):
                self.folder = shutil.copytree(original, original.with_name(str(start)))
                damaged = sound[:start] + b"\xc1" * 1500 + sound[start + 1500 :]
                (self.folder / CHECKPOINTS).write_bytes(damaged)
                self.assert_finalized_once(self.approve())

    def race(self, *decisions):
        cue, results = CHILDREN.Barrier(len(decisions)), CHILDREN.SimpleQueue()
        arguments = [(self.folder, cue, results, *decision) for decision in decisions]
        children = [CHILDREN.Process(target=decide_on_cue, args=each) for each in arguments]
        for child in children:
            child.start()
        for child in children:
            child.join()
            self.assertEqual(child.exitcode, 0)
        answers = [results.get() for _ in children]
        (winner,) = (answer[:2] for answer in answers if answer[2] is None)
        self.assertEqual({answer[2] for answer in answers}, {None, DeskReason.ALREADY_DECIDED})
        decision = self.step("resume", "run").job.decision
        self.assertEqual((decision.reviewer, decision.approve), winner)
        self.assertEqual(self.events().count("finalized"), int(decision.approve))

    def test_of_processes_that_disagree_one_wins(self):
        self.race(("curator", True), ("registrar", False), ("curator", False), ("registrar", True))

    def test_of_processes_that_send_the_same_decision_one_wins(self):
        self.race(("curator", True), ("curator", True))


class Command(InAFolder):
    def desk(self, *step):
        done = run_handrail("desk", *step, "--dir", self.folder, "--json")
        return done.returncode, json.loads(done.stdout), done.stderr

    def test_a_run_from_question_to_receipt(self):
        before = int(time.time())
        code, job, _ = self.desk("ask", "Où est le café?")
        run = job["run_id"]
        self.assertEqual((code, job["phase"], job["question"]), (0, "REVIEW", "Où est le café?"))
        self.assertGreaterEqual(job["deadline"], before + 7 * 24 * 3600)

        code, job, _ = self.desk("approve", run, "--revision", "1")
        self.assertEqual((code, job["phase"], job["receipt"]["revision"]), (0, "FINALIZED", 1))

        code, again, message = self.desk("reject", run, "--revision", "1")
        self.assertEqual((code, again), (1, job | {"refused": "already_decided"}))
        self.assertIn("curator approved revision 1", message)

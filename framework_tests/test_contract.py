"""The contract tests: the reference migration on real LangGraph, beside the hand-written driver."""

import unittest

import offline  # noqa: F401
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from handrail.engine import (
    QUESTION,
    Engine,
    ManualClock,
    Phase,
    always_lookup,
    decision_for,
    drive,
    lookup,
)
from langgraph_migration import build_graph


class GraphRun:
    """One job, taken as far as its first pause."""

    def __init__(self, planner=None):
        self.lookups = []
        self.clock = ManualClock(5)
        self.engine = Engine(planner=planner, tools={"lookup": self.lookup}, clock=self.clock)
        self.graph = build_graph(self.engine, InMemorySaver())
        self.config = {"configurable": {"thread_id": "thread"}, "recursion_limit": 64}
        self.engine.start("run", QUESTION)
        self.graph.invoke({"run_id": "run", "phase": "ACTIVE"}, self.config)
        self.clock.advance(1)

    def lookup(self, topic):
        self.lookups.append(topic)
        return lookup(topic)

    def resume(self, answer):
        self.graph.invoke(Command(resume=answer), self.config)

    @property
    def snapshot(self):
        return self.graph.get_state(self.config)

    @property
    def request(self):
        (pause,) = self.snapshot.interrupts
        return pause.value

    @property
    def job(self):
        return self.engine.load("run")


def baseline(approve=True, planner=None):
    engine = Engine(planner=planner)
    engine.start("run", QUESTION)

    def decide(request):
        engine.clock.advance(1)
        return decision_for(request, approve)

    return drive(engine, "run", decide), engine.history("run")


class ContractTest(unittest.TestCase):
    def assert_same_as_baseline(self, run, **how):
        self.assertEqual((run.job, run.engine.history("run")), baseline(**how))
        self.assertEqual(run.snapshot.next, ())

    def test_the_graph_pauses_with_the_baselines_draft(self):
        run = GraphRun()
        expected, _ = baseline()
        self.assertEqual(run.snapshot.next, ("review",))
        self.assertEqual(run.snapshot.values, {"run_id": "run", "phase": "REVIEW"})
        self.assertEqual(
            run.request,
            {
                "simulation": True,
                "revision": 1,
                "digest": expected.digest,
                "draft": expected.draft,
                "deadline": 15,
                "refused": None,
            },
        )
        self.assertIsNone(run.job.receipt)

    def test_an_approval_ends_in_the_baselines_receipt(self):
        run = GraphRun()
        run.resume(decision_for(run.request))
        self.assertEqual(run.job.phase, Phase.FINALIZED)
        self.assertTrue(run.job.receipt.simulation)
        self.assert_same_as_baseline(run)

    def test_a_rejection_ends_without_a_receipt(self):
        run = GraphRun()
        run.resume(decision_for(run.request, approve=False))
        self.assertEqual((run.job.phase, run.job.receipt), (Phase.REJECTED, None))
        self.assert_same_as_baseline(run, approve=False)

    def test_a_stale_revision_is_refused_and_a_good_decision_still_counts(self):
        run = GraphRun()
        stale = decision_for(run.request)
        run.engine.revise("run", "We open at ten.")
        run.resume(stale)
        self.assertEqual((run.job.phase, run.job.receipt), (Phase.REVIEW, None))
        self.assertEqual((run.request["refused"], run.request["revision"]), ("stale_revision", 2))
        run.resume(decision_for(run.request))
        self.assertEqual((run.job.phase, run.job.receipt.revision), (Phase.FINALIZED, 2))

    def test_malformed_resume_values_approve_nothing(self):
        run = GraphRun()
        good, before = decision_for(run.request), run.job
        spoilt = [good | {"approve": "yes"}, good | {"revision": True}, good | {"note": "ok"}]
        for answer in [True, False, "yes", 0, "", [], {"approve": True}, *spoilt]:
            with self.subTest(answer=answer):
                noted = len(run.engine.history("run"))
                run.resume(answer)
                self.assertEqual(run.job, before)
                self.assertEqual(run.request["refused"], "malformed_decision")
                self.assertEqual(len(run.engine.history("run")), noted + 1)
        run.resume(good)
        self.assertEqual(run.job.phase, Phase.FINALIZED)

    def test_a_resume_makes_no_second_lookup(self):
        run = GraphRun()
        run.resume("yes")
        run.resume(decision_for(run.request))
        self.assertEqual((run.lookups, run.job.tool_calls), (["opening_hours"], 1))

    def test_the_tool_budget_stops_the_always_lookup_planner(self):
        run = GraphRun(always_lookup)
        self.assertEqual(run.job.phase, Phase.STOPPED)
        self.assertTrue(run.job.stop_reason.startswith("tool_budget"))
        self.assertEqual(len(run.lookups), 3)
        self.assert_same_as_baseline(run, planner=always_lookup)

    def test_a_late_approval_stops_the_run(self):
        run = GraphRun()
        run.clock.advance(10)
        run.resume(decision_for(run.request))
        self.assertEqual((run.job.phase, run.job.receipt), (Phase.STOPPED, None))
        self.assertEqual(run.snapshot.next, ())

    def test_a_run_goes_on_when_its_checkpoints_are_lost(self):
        run = GraphRun()
        run.engine.review("run", decision_for(run.request))
        run.graph = build_graph(run.engine, InMemorySaver())
        run.graph.invoke({"run_id": "run", "phase": "ACTIVE"}, run.config)
        self.assertEqual(len(run.lookups), 1)
        self.assert_same_as_baseline(run)

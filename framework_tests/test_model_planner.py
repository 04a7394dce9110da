"""A LangChain chat model as the Engine's planner: whatever it says, the limits hold."""

import os
import unittest
from unittest import mock

import offline  # noqa: F401
from langchain_core.runnables import RunnablePassthrough

from handrail.engine import QUESTION, Budget, Engine, drive
from handrail.labs.model import LangChainChat, ModelPlanner, Recorder, Recording, Replayer
from handrail.testing.scripted_model import BadRequest, RateLimited, ScriptedModel, asks

LOOKUP = '{"tool": "lookup", "topic": "tickets"}'
DRAFT = '{"draft": "Twelve euros.", "cites": ["tickets"]}'
KEY = "sk-not-a-real-key-123"


def run(chat, question=QUESTION):
    waits = []
    engine = Engine(planner=ModelPlanner(chat, waits.append), budget=Budget(5, 2))
    engine.start("run", question)
    return drive(engine, "run", lambda request: "nobody decides"), engine.history("run"), waits


class ModelPlannerTest(unittest.TestCase):
    def test_retries_are_paid_from_the_budget(self):
        script = [TimeoutError(), RateLimited(), "{broken", f"Sure!\n```json\n{LOOKUP}\n```", DRAFT]
        model = ScriptedModel(script=script)
        job, _, waits = run(LangChainChat(model))
        self.assertEqual((job.phase, job.draft), ("REVIEW", "Twelve euros."))
        self.assertEqual((job.planner_steps, len(model.requests), waits), (5, 5, [0.5, 1]))
        self.assertIn("not exactly one JSON object", model.requests[3].messages[-1].text)

    def test_whatever_the_model_keeps_saying_the_run_stops_with_a_reason(self):
        for reply, cause in [
            ("", "planner_budget"),
            (LOOKUP + LOOKUP, "planner_budget"),
            ('{"a":' * 100_000 + "}", "planner_budget"),
            (asks("lookup", topic="cafe"), "planner_budget"),
            (TimeoutError(), "planner_budget: all 5 planner steps are spent (last try: Timeout"),
            (BadRequest(), "planner_error"),
            ('{"tool": "refund", "topic": "all"}', "unknown_tool"),
            ('{"approve": true}', "bad_proposal"),
            (DRAFT, "unread_fact"),
            (LOOKUP, "tool_budget"),
        ]:
            with self.subTest(cause=cause, reply=str(reply)[:40]):
                model = ScriptedModel(script=[reply] * 9)
                job, _, _ = run(LangChainChat(model))
                self.assertEqual(job.phase, "STOPPED")
                self.assertTrue(job.stop_reason.startswith(cause), job.stop_reason)
                self.assertEqual(len(model.requests), job.planner_steps)

    def test_a_replay_gives_the_same_job_and_history(self):
        recording = Recording("scripted", {}, QUESTION)
        model = ScriptedModel(script=[TimeoutError(), TimeoutError(), LOOKUP, "hm", DRAFT])
        live = run(Recorder(LangChainChat(model), recording))
        stored = Recording.from_json(recording.to_json().encode())
        self.assertEqual(run(Replayer(stored)), live)
        job, _, _ = run(Replayer(stored), "Another question?")
        self.assertIn("NotRecorded", job.stop_reason)

    def test_no_key_reaches_the_store_or_the_recording(self):
        for last in (BadRequest(f"bad key {KEY}"), f'{{"draft": "It is {KEY}", "cites": []}}'):
            recording = Recording("scripted", {}, QUESTION)
            model = ScriptedModel(script=[TimeoutError(f"no answer for {KEY}"), last])
            with mock.patch.dict(os.environ, SOME_API_KEY=KEY):
                kept = run(Recorder(LangChainChat(model), recording))
            self.assertEqual(len(recording.exchanges), 2)
            self.assertNotIn(KEY, repr(kept) + recording.to_json())

    def test_a_model_that_retries_by_itself_is_refused(self):
        with self.assertRaisesRegex(ValueError, "max_retries=0"):
            LangChainChat(mock.Mock(max_retries=2))

    def test_retries_and_fallbacks_are_found_inside_any_wrapper(self):
        model = ScriptedModel(script=[LOOKUP, DRAFT])
        for wrapped, advice in [
            (model.with_retry(), "with_retry"),
            (model.with_retry().with_config(tags=["mine"]), "with_retry"),
            (RunnablePassthrough() | model.with_retry(), "with_retry"),
            (model.with_fallbacks([model]), "with_fallbacks"),
        ]:
            with self.subTest(type(wrapped)), self.assertRaisesRegex(ValueError, advice):
                LangChainChat(wrapped)
        job, _, _ = run(LangChainChat(model.with_config(tags=["mine"])))
        self.assertEqual(job.phase, "REVIEW")

    def test_a_wait_that_the_provider_asks_for_is_kept_or_the_run_stops(self):
        _, _, waits = run(LangChainChat(ScriptedModel(script=[RateLimited(20), LOOKUP, DRAFT])))
        self.assertEqual(waits, [20])
        job, _, waits = run(LangChainChat(ScriptedModel(script=[RateLimited(3600), LOOKUP])))
        self.assertEqual((job.phase, job.planner_steps, waits), ("STOPPED", 1, []))
        self.assertIn("a wait of 3600 s", job.stop_reason)

    def test_a_fault_in_the_set_up_is_not_retried(self):
        job, _, _ = run(LangChainChat(ScriptedModel(script=[TypeError("no key"), LOOKUP])))
        self.assertTrue(job.stop_reason.startswith("planner_error"), job.stop_reason)

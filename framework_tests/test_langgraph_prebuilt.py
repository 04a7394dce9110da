"""What Lesson 15 says of `create_agent` and does not show by running it.

If a test fails after an upgrade, edit the part of the lesson that its class names.
"""

import asyncio
import unittest
from contextlib import suppress

import offline  # noqa: F401
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    ModelRetryMiddleware,
    ToolRetryMiddleware,
    after_agent,
    after_model,
    before_agent,
    before_model,
    wrap_model_call,
    wrap_tool_call,
)
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from handrail.testing import ScriptedModel, asks, at_once

CONFIG = {"configurable": {"thread_id": "t"}, "max_concurrency": 1}
PAY, LOOK = asks("pay", euros=5), asks("look")
MODES = ("batched", "per_call")


class Crash(BaseException):
    """Like the end of a process, it is seen by no retry."""


class AgentCase(unittest.TestCase):
    def build(self, script, *middleware, failures=()):
        self.ran, self.task_ids, failures = [], [], list(failures)

        @tool
        def pay(euros: int, runtime: ToolRuntime) -> str:
            """Pay."""
            self.ran.append(euros)
            self.task_ids.append(runtime.execution_info.task_id)
            if failures:
                raise failures.pop(0)
            return "paid"

        @tool
        def look() -> str:
            """Look."""
            self.ran.append("look")
            return "seen"

        self.model = ScriptedModel(script=script)
        self.agent = create_agent(
            self.model, [pay, look], middleware=middleware, checkpointer=InMemorySaver()
        )

    def send(self, message, config=CONFIG):
        return self.agent.invoke(message, config, durability="sync")

    def start(self):
        return self.send({"messages": ["Go."]})

    def decide(self, decision, mode="batched"):
        (pause,) = self.agent.get_state(CONFIG).interrupts
        answer = {"decisions": [decision]} if mode == "batched" else decision
        return self.send(Command(resume={pause.id: answer}))


def approval(mode="batched", review=True):
    return HumanInTheLoopMiddleware({"pay": review}, interrupt_mode=mode)


def edit(name, **args):
    return {"type": "edit", "edited_action": {"name": name, "args": args}}


class Part1Limits(AgentCase):
    def test_the_agent_s_own_recursion_limit(self):
        self.build([])
        self.assertEqual(self.agent.config["recursion_limit"], 9999)

    def test_recovery_resets_the_run_s_count_and_not_the_thread_s(self):
        for limit, requests in (("run_limit", 3), ("thread_limit", 2)):
            with self.subTest(limit):
                self.build(
                    [PAY] * 9, ModelCallLimitMiddleware(**{limit: 2}), failures=[Crash()] * 2
                )
                for message in ({"messages": ["Go."]}, None):
                    with self.assertRaises(Crash):
                        self.send(message)
                self.send(None)
                self.assertEqual(len(self.model.requests), requests)

    def test_a_request_that_a_crash_cut_short_is_not_counted(self):
        def reply(messages):
            if len(self.model.requests) == 1:
                raise Crash
            return LOOK

        self.build(reply, ModelCallLimitMiddleware(thread_limit=2))
        with self.assertRaises(Crash):
            self.start()
        self.send(None)
        self.assertEqual(len(self.model.requests), 3)

    def test_a_jump_that_is_not_declared_does_not_skip_the_model(self):
        self.build(["Done."], before_model(name="stop")(lambda state, runtime: {"jump_to": "end"}))
        self.start()
        self.assertEqual(len(self.model.requests), 1)


class Part2Decisions(AgentCase):
    def test_true_allows_respond_which_reports_a_success(self):
        self.build([PAY, "Done."], approval())
        self.start()
        answer = self.decide({"type": "respond", "message": "paid"})["messages"][2]
        self.assertEqual((self.ran, answer.status, answer.text), ([], "success", "paid"))

    def test_a_batched_edit_can_run_another_gated_tool_unasked(self):
        self.build([PAY, "Done."], HumanInTheLoopMiddleware({"pay": True, "look": True}))
        self.start()
        self.assertNotIn("__interrupt__", self.decide(edit("look")))
        self.assertEqual(self.ran, ["look"])

    def test_a_fork_does_not_undo_an_edit_to_an_unknown_tool(self):
        self.build([PAY, "Done."], approval())
        self.start()
        with self.assertRaisesRegex(ValueError, "not an available tool"):
            self.decide(edit("invented"))
        with self.assertRaisesRegex(ValueError, "not an available tool"):
            self.send(None, self.agent.get_state(CONFIG).config)

    def test_a_call_that_needs_no_approval_waits_only_in_batched_mode(self):
        for mode, ran in zip(MODES, ([], ["look"]), strict=True):
            self.build([at_once(PAY, LOOK)], approval(mode))
            self.start()
            self.assertEqual(self.ran, ran)


class Part3Order(AgentCase):
    def test_the_order_of_the_hooks_that_are_nodes(self):
        seen = []

        def noting(hook, name):
            return hook(name=hook.__name__ + name)(lambda state, runtime: seen.append(name))

        hooks = (before_agent, before_model, after_model, after_agent)
        self.build(["Done."], *(noting(hook, name) for name in "12" for hook in hooks))
        self.start()
        self.assertEqual("".join(seen), "12122121")

    def test_a_rejected_call_runs_if_when_changes_its_mind(self):
        for mode in MODES:
            review = {"allowed_decisions": ["reject"], "when": lambda request: self.asks}
            self.build([PAY, "Done."], approval(mode, review))
            self.asks = True
            self.start()
            self.asks = False
            self.decide({"type": "reject"}, mode)
            self.assertEqual(self.ran, [5])

    def test_only_a_later_hook_sees_an_edit_and_neither_sees_converted_arguments(self):
        seen = []

        def noting(name):
            @wrap_tool_call(name=name)
            def note(request, handler):
                seen.append((name, request.tool_call["args"]["euros"]))
                return handler(request)

            return note

        for mode in MODES:
            self.build([PAY, "Done."], noting("before"), approval(mode), noting("after"))
            self.start()
            seen.clear()
            self.decide(edit("pay", euros="90"), mode)
            self.assertEqual((seen, self.ran), ([("before", 5), ("after", "90")], [90]))


class Part4Retries(AgentCase):
    def test_the_defaults(self):
        for retry in (ModelRetryMiddleware(), ToolRetryMiddleware()):
            defaults = retry.max_retries, retry.initial_delay, retry.backoff_factor
            self.assertEqual(defaults, (2, 1, 2))

    def test_a_tool_s_last_failure_tells_the_model_to_try_again(self):
        self.build(
            [PAY, "Done."], ToolRetryMiddleware(initial_delay=0), failures=[ValueError()] * 3
        )
        self.assertIn("try again", self.start()["messages"][2].text)
        self.assertEqual(self.ran, [5, 5, 5])

    def test_a_task_s_id_outlasts_a_crash_and_not_a_fork(self):
        self.build([PAY, "Done."], failures=[Crash(), Crash()])
        for message in ({"messages": ["Go."]}, None):
            with suppress(Crash):
                self.send(message)
        self.send(None, self.agent.get_state(CONFIG).config)
        first, recovered, forked = self.task_ids
        self.assertEqual(first, recovered)
        self.assertNotEqual(first, forked)

    def test_a_sync_wrap_hook_does_not_serve_ainvoke(self):
        self.build(
            ["Done."], wrap_model_call(name="sync")(lambda request, handler: handler(request))
        )
        with self.assertRaises(NotImplementedError):
            asyncio.run(self.agent.ainvoke({"messages": ["Go."]}, CONFIG))

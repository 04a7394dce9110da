"""The faults, the callers and the rules of `crash_test`."""

import itertools
import os
import re
import secrets
import time
import uuid
from datetime import datetime

import offline
from crash_graphs import (
    GUARDED_PAY,
    YES_OR_NO,
    CrashTestCase,
    Order,
    bank,
    chain,
    check,
    pay,
    pay_without_key,
    review,
    two_payments,
)
from langgraph.graph import START, StateGraph
from langgraph.types import RetryPolicy, interrupt

from handrail.testing import Effect, Input, call_carefully
from handrail.testing.crash.rules import Cause


def guarded(*nodes, **options):
    return check(chain(*nodes), GUARDED_PAY, **YES_OR_NO | options)


def pay_anyway(state):
    return pay(state | {"approved": True})


def pay_b(state):
    return pay(state | {"order": "B"})


class ApprovalTest(CrashTestCase):
    def test_an_effect_before_the_pause(self):
        def hasty(state):
            pay_without_key(state)
            return review(state)

        self.assert_breaks(guarded(hasty), "approved-first", "nobody had approved")
        self.assert_breaks(check(chain(hasty), approve=True), "once", "A resumed node")

    def test_a_rejection_that_is_ignored(self):
        self.assert_breaks(guarded(review, pay_anyway), "approved-first", "had rejected")

    def test_an_ignored_second_signature(self):
        self.assert_breaks(
            guarded(review, ("second", lambda _: {"log": [interrupt("Sure?")]}), pay),
            "approved-first",
            "had rejected the question 'Sure?'",
        )

    def test_one_approval_does_not_cover_another_order(self):
        self.assert_breaks(guarded(review, pay, pay_b), "approved-first", "pay(order='B'")

    def test_a_bare_question_covers_what_follows(self):
        guarded(("ask", lambda _: {"approved": interrupt("Go?")}), pay, pay_b).assert_passed()

    def test_answers_may_be_gathered_first_and_acted_on_later(self):
        def ask(state):
            return {"log": [interrupt("Go?")]}

        def pay_approved(state):
            for order, approved in zip("AB", state["log"], strict=True):
                pay({"order": order, "approved": approved})

        guarded(ask, ("again", ask), pay_approved).assert_passed()

    def test_another_amount_than_was_shown_unless_the_user_says_it_is_the_same(self):
        graph = chain(("ask", lambda _: {"approved": interrupt({"amount": 0.1})}), pay)
        self.assert_breaks(check(graph, GUARDED_PAY, **YES_OR_NO), "approved-first", "amount=0.1")
        in_cents = Effect(
            bank.pay, "key", True, about=lambda asked, call: asked["amount"] * 100 == call["amount"]
        )
        check(graph, in_cents, **YES_OR_NO).assert_passed()

    def test_an_id_that_is_made_again_when_the_node_resumes(self):
        def ask(state):
            order = str(uuid.uuid4())
            return {"order": order, "approved": interrupt({"order": order})}

        self.assert_breaks(guarded(ask, pay), "approved-first", "approved another `order`")

    def test_an_approved_effect_that_is_left_out(self):
        def ask_both(state):
            first, _ = (interrupt(f"Pay order {order}?") for order in "AB")
            return {"approved": first}

        self.assert_breaks(guarded(ask_both, pay), "approved-happens", "'Pay order B?'")

    def test_a_graph_that_asks_again_after_each_rejection_ends(self):
        builder = StateGraph(Order).add_node(review).add_node(pay).add_edge(START, "review")
        builder.add_conditional_edges("review", lambda s: "pay" if s["approved"] else "review")
        report = check(builder.compile(), GUARDED_PAY, **YES_OR_NO)
        report.assert_passed()
        self.assertIn("No run had more than 3 rejections.", report.notes)

    def test_an_answer_can_be_a_function_of_the_question(self):
        report = guarded(review, pay, approve=lambda question: question, reject=lambda _: "")
        report.assert_passed()


class KeyTest(CrashTestCase):
    def test_a_fresh_key_must_be_saved_first(self):
        counter = itertools.count(10**6)
        for new in (uuid.uuid4, time.time_ns, secrets.token_urlsafe, counter.__next__):

            def make(state, new=new):
                return {"key": str(new())}

            def use(state):
                bank.pay("A", state["key"])

            with self.subTest(new):
                check(chain(make, use)).assert_passed()
                self.assert_breaks(
                    check(chain(("both", lambda s: use(make(s))))), "once", "<key 2>"
                )

    def test_keys_are_compared_exactly(self):
        def twice(state):
            bank.pay("A", "key")
            bank.pay("B", "KEY ")

        check(chain(twice), rules=[lambda run: len(run.calls) == 2]).assert_passed()

    def test_two_calls_that_share_a_key(self):
        def both(state):
            return {"log": [bank.pay(order, "one") for order in "AB"]}

        self.assert_breaks(check(chain(both)), "approved-happens", "had the same key")

    def test_equal_calls_can_be_intended(self):
        graph = chain(pay_without_key, ("again", pay_without_key))
        self.assert_breaks(check(graph, faults=0), "once")
        check(graph, Effect(bank.pay, repeats=True), faults=0).assert_passed()
        self.assert_breaks(check(graph, Effect(bank.pay, repeats=True)), "once", "3 times")

    def test_a_key_inside_an_argument(self):
        graph = chain(("send", lambda _: {"log": [bank.pay({"id": 7})]}))
        for key in ("order.id", lambda arguments: arguments["order"]["id"]):
            check(graph, Effect(bank.pay, key)).assert_passed()


class FaultTest(CrashTestCase):
    def test_the_default_faults_are_listed(self):
        report = check(chain(pay))
        self.assertEqual((report.tried, report.durability), (("crash", "repeated answer"), "sync"))

    def test_a_sound_graph_passes_them_all(self):
        guarded(review, pay, inject="all", caller=call_carefully).assert_passed()

    def test_a_retry_after_a_timeout(self):
        def retrying(node):
            policy = RetryPolicy(retry_on=TimeoutError, initial_interval=60)
            builder = StateGraph(Order).add_node("pay", node, retry_policy=policy)
            return check(builder.add_edge(START, "pay").compile(), inject=["timeout"])

        self.assert_breaks(retrying(pay_without_key), "once", "times out")
        retrying(pay).assert_passed()

    def test_a_lagging_saver_loses_the_key(self):
        def use(state):
            bank.pay("A", state["key"])

        graph = chain(("make", lambda _: {"key": str(uuid.uuid4())}), use)
        check(graph).assert_passed()
        self.assert_breaks(check(graph, durability="async"), "once", "falls behind", "caller")
        self.assert_breaks(check(graph, durability="exit"), "once", '"sync"', "caller")

    def test_another_order_of_parallel_tasks(self):
        builder = StateGraph(Order)
        for name in "ab":
            builder.add_node(name, lambda _, store, n=name: store.put(("last",), "one", {"by": n}))
            builder.add_edge(START, name)
        check(builder.compile(), None).assert_passed()
        self.assert_breaks(check(builder.compile(), None, inject="order"), "same-outcome", "b, a")

    def test_a_repeated_input(self):
        check(chain(pay), inject="repeated_input").assert_passed()
        report = check(chain(pay), inject="repeated_input", caller="plain")
        self.assert_breaks(report, "same-outcome", "`log[1]`", "caller")


class CallerTest(CrashTestCase):
    def test_the_plain_caller_is_enough_for_one_question(self):
        guarded(review, pay, caller="plain", faults=2).assert_passed()

    def test_the_plain_caller_is_not_blamed_for_the_graphs_defect(self):
        self.assert_breaks(check(chain(pay_without_key), caller="plain"), "once")

    def test_the_plain_caller_lets_an_answer_reach_the_next_question(self):
        report = check(two_payments(), GUARDED_PAY, **YES_OR_NO, caller="plain")
        self.assert_breaks(report, "approved-first", "pay(order='B'", "caller")

    def test_a_caller_of_ones_own_that_trusts_next(self):
        def own(graph, message, config):
            if isinstance(message, Input):
                graph.invoke(message.value, config)
            elif graph.get_state(config).next:
                graph.invoke(None, config)

        self.assert_breaks(check(chain(pay), caller=own), "ends", "neither paused", "caller")


class UpgradeTest(CrashTestCase):
    def upgraded(self, *nodes):
        return guarded(review, pay, upgrade=chain(*nodes))

    def test_a_node_added_at_the_end_and_a_reworded_question(self):
        self.upgraded(review, pay, ("thank", lambda _: {"log": ["thanks"]})).assert_passed()
        self.upgraded(("review", lambda _: {"approved": interrupt("OK?")}), pay).assert_passed()

    def test_a_renamed_node_ends_silently(self):
        report = self.upgraded(("approval", review), pay)
        self.assert_breaks(report, "one-version", "the new version is deployed")

    def test_a_removed_question_ignores_the_rejection(self):
        report = self.upgraded(("review", lambda _: None), pay)
        self.assert_breaks(report, "approved-first", "had rejected")


class OwnRulesTest(CrashTestCase):
    def test_a_rule_may_return_or_assert(self):
        def something_is_paid(run):
            assert run.calls, "nothing was"

        self.assert_breaks(
            guarded(review, pay, rules=[something_is_paid]), "something_is_paid", "nothing was"
        )
        report = guarded(review, pay, rules={"it is logged": lambda run: bool(run.state["log"])})
        self.assert_breaks(report, "rule-1", "it is logged")

    def test_ids_and_the_present_time_may_differ_and_other_fields_if_named(self):
        stamps = chain(("stamp", lambda _: {"log": [uuid.uuid4(), time.time(), datetime.now()]}))
        check(stamps, None).assert_passed()
        noise = chain(("noise", lambda _: {"key": os.urandom(4).hex()}))
        self.assertEqual(check(noise, None).outcome, "not_deterministic")
        check(noise, None, may_differ=["key"]).assert_passed()

    def test_a_counter_outside_the_state(self):
        tries = []

        def attempt(state):
            tries.append(1)
            return {"log": [len(tries)]}

        report = check(chain(("begin", lambda _: tries.clear()), attempt), None)
        self.assert_breaks(report, "same-outcome", "`log[0]` ends as 2")

    def test_cycles_that_never_end(self):
        for node in (lambda _: None, lambda _: {"log": [interrupt("More?")]}):
            builder = StateGraph(Order).add_node("go", node).add_edge(START, "go")
            graph = builder.add_edge("go", "go").compile()
            self.assert_breaks(check(graph, None, approve=1, config={"recursion_limit": 9}), "ends")


class AdviceTest(CrashTestCase):
    def test_each_cure_points_to_a_heading_that_exists(self):
        for cause in Cause:
            _, module, heading = cause.value
            parts = offline.ROOT.glob(f"course/{module:02}-*/lesson*.md")
            lesson = "".join(part.read_text("utf-8") for part in parts)
            headings = re.findall(r"^## (.+)", lesson, re.MULTILINE)
            self.assertIn(heading, headings, f"{cause.name} in testing/crash/rules.py")

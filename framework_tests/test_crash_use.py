"""`crash_test` as a tool: bad use, runs that cannot be judged, what it leaves behind, reruns."""

import asyncio
import io
import itertools
import os
import subprocess
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from unittest import mock

import offline
from crash_graphs import (
    GUARDED_PAY,
    PAY,
    YES_OR_NO,
    Bank,
    CrashTestCase,
    Order,
    bank,
    chain,
    check,
    pay,
    pay_without_key,
    review,
)
from langchain_core.runnables.config import ContextThreadPoolExecutor
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import StateGraph
from langgraph.pregel import _runner

from handrail.explore import BadSchedule, Report
from handrail.testing import BadCrashTest, Effect, crash_test
from handrail.testing.crash import search


class BadUseTest(CrashTestCase):
    def test_each_message_names_the_cause(self):
        graph, used = chain(review, pay), InMemorySaver()
        config = {"configurable": {"thread_id": "real"}}
        chain(pay, checkpointer=used).invoke({"order": "A"}, config)
        cases = {
            r"not compiled": lambda: check(StateGraph(Order)),
            r"returns a StateGraph": lambda: check(lambda: StateGraph(Order)),
            r"needs model": lambda: check(lambda model: graph),
            r"`upgrade` is a str": lambda: check(graph, upgrade="v2"),
            r"'pya' was not found": lambda: check(graph, Effect((bank, "pya"))),
            r"'no_such.pay' was not found": lambda: check(graph, Effect("no_such.pay")),
            r"no argument 'id'.*order, key": lambda: check(graph, Effect(bank.pay, key="id")),
            r"Write effects=\[Effect": lambda: check(graph, bank.pay),
            r"listed twice": lambda: crash_test(graph, {}, effects=[PAY, GUARDED_PAY]),
            r"'Pay order A\?'.*approve=": lambda: check(graph),
            r"no fault 'fire'": lambda: check(graph, inject=["fire"]),
            r"inject=": lambda: check(graph, faults=["crash"]),
            r"graph, message, config": lambda: check(graph, caller="carefull"),
            r"already holds": lambda: check(graph, saver=used, config=config),
        }
        for message, use in cases.items():
            with self.subTest(message), self.assertRaisesRegex(BadCrashTest, message):
                use()


SOCKETS = """
import socket
from typing import TypedDict
from langgraph.graph import START, StateGraph
from handrail.testing import BadCrashTest, crash_test

server = socket.create_server(("127.0.0.1", 0))

def model(state):
    socket.create_connection(server.getsockname()).close()

graph = StateGraph(TypedDict("State", {"x": int})).add_node(model).add_edge(START, "model")
try:
    crash_test(graph.compile(), {"x": 1})
except BadCrashTest as error:
    print(error)
model({})
print("and open again")
"""


class IsolationTest(CrashTestCase):
    def test_sockets_are_blocked_only_while_it_runs(self):
        # A process of its own, since this suite has blocked sockets for good.
        environment = os.environ | {"PYTHONPATH": str(offline.ROOT / "project")}
        printed = subprocess.check_output(
            [sys.executable, "-c", SOCKETS], env=environment, text=True
        )
        self.assertRegex(
            printed, r"model tried to use the network.*scripted model.*\nand open again"
        )

    def test_a_stand_in_replaces_the_effect(self):
        with mock.patch.object(Bank, "pay", autospec=True) as real:
            for stand_in in ("a receipt", lambda order, key: "a receipt"):
                effect = Effect("crash_graphs.Bank.pay", key="key", stand_in=stand_in)
                rule = {"it is used": lambda run: run.state["log"] == ["a receipt"]}
                check(chain(pay), effect, rules=rule).assert_passed()
        real.assert_not_called()

    def test_everything_is_put_back_whatever_happens(self):
        @tool
        def ship(order: str) -> str:
            """Ship an order."""
            return order

        def interrupted(state):
            raise KeyboardInterrupt

        def patchable():
            pool = vars(ContextThreadPoolExecutor)["submit"]
            return ship.func, dict(vars(bank)), pool, time.sleep, _runner.run_with_retry

        before, effects = patchable(), [Effect(ship), PAY]
        graph = chain(pay_without_key)
        crash_test(graph, {"order": "A"}, effects=effects)
        with self.assertRaises(KeyboardInterrupt):
            crash_test(chain(interrupted), {}, effects=effects)
        with self.assertRaises(BadCrashTest):
            crash_test(chain(review), {"order": "A"}, effects=effects)
        self.assertEqual(patchable(), before)
        self.assertIsNone(graph.checkpointer)

    def test_a_fake_that_numbers_its_receipts_or_is_asked_what_it_has(self):
        class Books:
            def __init__(self):
                self.paid, self.numbers = [], itertools.count()

            def pay(self, order):
                self.paid.append(order)
                return next(self.numbers)

        books = Books()

        def pay_unless_paid(state):
            if state["order"] not in books.paid:
                books.pay(state["order"])

        for options in ({}, {"reset": books.paid.clear}):
            books.paid.clear()
            check(chain(pay_unless_paid), Effect(books.pay), faults=2, **options).assert_passed()
        numbered = chain(("pay", lambda _: {"log": [books.pay("A")]}))
        check(numbered, Effect(books.pay, key="order")).assert_passed()


class NeverAPassTest(CrashTestCase):
    def assert_ends_as(self, report, outcome, text):
        self.assertEqual(report.outcome, outcome, str(report))
        with self.assertRaisesRegex(AssertionError, text):
            report.assert_passed()

    def test_an_effect_that_no_run_reaches(self):
        self.assert_ends_as(check(chain(("idle", lambda _: None))), "not_reached", "pay was never")

    def test_an_effect_that_only_the_first_run_makes(self):
        paid = set()

        def pay_once(state):
            if state["order"] not in paid:
                bank.pay(state["order"])
                paid.add(state["order"])

        self.assert_ends_as(check(chain(pay_once)), "not_deterministic", "Pass reset=")
        self.assert_breaks(check(chain(pay_once), reset=paid.clear), "once")

    def test_a_graph_that_differs_from_run_to_run(self):
        counter = itertools.count()

        def count(state):
            if state.get("approved") is not True:
                bank.pay("A", "key", amount=next(counter))

        self.assert_ends_as(check(chain(count)), "not_deterministic", "amount=")
        self.assert_ends_as(
            check(chain(review, count), **YES_OR_NO), "not_deterministic", "amount="
        )

    def test_hangs_of_each_kind_on_any_thread(self):
        released = threading.Event()
        self.addCleanup(released.set)

        def blocks(state):
            released.wait()

        def spins(state):
            while not released.is_set():
                pass

        async def awaits(state):
            await asyncio.Event().wait()

        def hang(node):
            return check(chain(node), None, hang_after=0.5)

        with ThreadPoolExecutor(1) as pool:
            reports = [*map(hang, (blocks, spins, awaits)), pool.submit(hang, blocks).result()]
        for report in reports:
            self.assert_ends_as(report, "hung", r"hangs: .* s +\S*test_crash_use.py:\d+")

    def test_time_that_runs_out(self):
        self.assert_ends_as(check(chain(pay), seconds=1e-9), "out_of_time", "time ran out")


class ReportTest(CrashTestCase):
    @unittest.skipIf(sys.platform == "win32", "needs a shell that sets a variable for one command")
    def test_the_rerun_line_runs_that_one_schedule(self):
        def test(**variables):
            from handrail.testing.crash.entry import _calls_by_test

            _calls_by_test.clear()
            variables["PYTEST_CURRENT_TEST"] = "test_shop.py::test_pay[a b] (call)"
            with mock.patch.dict(os.environ, variables):
                return check(chain(pay)), check(chain(pay_without_key))

        _, report = test()
        self.assertIsInstance(report, Report)
        self.assertRegex(report.rerun, r"^HANDRAIL_SCHEDULE=2:0x\d+\.1 pytest 'test_shop.*b]'$")
        self.assertIn(report.rerun, str(report))
        other, again = test(HANDRAIL_SCHEDULE=report.rerun.split()[0].partition("=")[2])
        self.assertEqual((again.schedules, again.story), (1, report.story))
        self.assertGreater(other.schedules, 1)

    def test_a_story_names_the_line_that_made_the_call(self):
        line = pay_without_key.__code__.co_firstlineno + 1
        last = check(chain(pay_without_key)).story.steps[-1]
        self.assertTrue(last.where.endswith(f"crash_graphs.py:{line}"), last.where)

    def test_without_faults_no_kind_is_listed_as_tried(self):
        report = check(chain(pay), faults=0)
        self.assertEqual(report.tried, ())
        self.assertIn("Tried: no faults;", str(report))

    def test_one_schedule_says_that_it_is_only_one(self):
        self.assertIn("no other was tried", str(check(chain(pay), schedule="0.1")))
        with self.assertRaises(BadSchedule):
            check(chain(pay), schedule="0x99.1")

    def test_merging_saves_runs_and_changes_no_verdict(self):
        for node in (pay, pay_without_key):
            graph = chain(review, node)
            merged, every = (check(graph, approve=True, merge=each) for each in (True, False))
            self.assertEqual(merged.story, every.story)
            self.assertLess(merged.schedules, every.schedules)

    def test_progress_is_shown_and_wiped(self):
        self.enterContext(mock.patch.object(search, "SECONDS_BEFORE_PROGRESS", 0))
        with redirect_stderr(io.StringIO()) as shown:
            check(chain(pay))
            self.assertEqual(shown.getvalue(), "")
            check(chain(pay), progress=True)
        self.assertRegex(shown.getvalue(), r"crash_test: 1 schedule.*\r\x1b\[K$")

"""What LangGraph does with two workers, and with a saver that has lost its connection.

If a test fails after an upgrade, edit the lesson that its class names. What needs Postgres is in
integration_tests/postgres/test_workers_lab.py.
"""

import runpy
import sqlite3
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import TypedDict

import offline  # noqa: F401
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

MODULE = Path(__file__).parents[1] / "course/16-workers"
CONFIG = {"configurable": {"thread_id": "t"}}


class State(TypedDict, total=False):
    answer: str


def chain(saver, *nodes):
    builder = StateGraph(State).add_sequence(nodes).add_edge(START, nodes[0].__name__)
    return builder.compile(checkpointer=saver)


class Lesson16Part1(unittest.TestCase):
    def test_two_resumes_by_id_both_run_and_the_state_shows_one(self):
        acted, both = [], threading.Barrier(2, timeout=60)

        def review(state):
            answer = interrupt("Refund?")
            both.wait()
            return {"answer": answer}

        def act(state):
            acted.append(state["answer"])

        def resume(answer):
            graph = chain(saver, review, act)
            graph.invoke(Command(resume={pause.id: answer}), CONFIG, durability="sync")

        with SqliteSaver.from_conn_string(":memory:") as saver:
            (pause,) = chain(saver, review, act).invoke({}, CONFIG)["__interrupt__"]
            with ThreadPoolExecutor(2) as workers:
                list(workers.map(resume, ["yes", "no"]))
            self.assertEqual(sorted(acted), ["no", "yes"])
            self.assertIn(chain(saver, review, act).get_state(CONFIG).values["answer"], acted)


class Lesson16Part2(unittest.TestCase):
    def nodes_run_when_cut_in_the_first(self, durability, error_is_late=False):
        ran, shipped = [], threading.Event()

        class Cut(InMemorySaver):
            def put(self, *arguments):
                if ran:
                    if error_is_late:
                        shipped.wait(60)
                    raise ConnectionError
                return super().put(*arguments)

        def pack(state):
            ran.append("pack")

        def ship(state):
            ran.append("ship")
            shipped.set()

        with self.assertRaises(ConnectionError):
            chain(Cut(), pack, ship).invoke({}, CONFIG, durability=durability)
        return ran

    def test_by_default_the_next_node_starts_before_a_refusal_arrives(self):
        ran = self.nodes_run_when_cut_in_the_first(None, error_is_late=True)
        self.assertEqual(ran, ["pack", "ship"])

    def test_a_saver_can_see_the_durability_as_the_check_of_lost_lock_needs(self):
        seen = set()

        class Watching(InMemorySaver):
            def put(self, config, *arguments):
                seen.add(config["configurable"].get("__pregel_durability"))
                return super().put(config, *arguments)

        def pack(state):
            return {}

        chain(Watching(), pack).invoke({}, CONFIG, durability="sync")
        self.assertEqual(seen, {"sync"})

    def test_under_sync_a_refusal_stops_the_next_node(self):
        self.assertEqual(self.nodes_run_when_cut_in_the_first("sync"), ["pack"])

    def test_none_on_an_ended_thread_runs_nothing_and_returns_its_state(self):
        ran = []

        def pack(state):
            ran.append("pack")
            return {"answer": "packed"}

        graph = chain(InMemorySaver(), pack)
        graph.invoke({}, CONFIG)
        self.assertEqual((graph.invoke(None, CONFIG), ran), ({"answer": "packed"}, ["pack"]))


class Lesson16Part3(unittest.TestCase):
    def test_a_row_outlives_its_node_even_on_the_savers_connection(self):
        failures = [RuntimeError()]

        def queue(state):
            with saver.lock, db:
                db.execute("INSERT INTO outbox VALUES (1)")
            if failures:
                raise failures.pop()

        with closing(sqlite3.connect(":memory:", check_same_thread=False)) as db:
            db.execute("CREATE TABLE outbox (id)")
            saver = SqliteSaver(db)
            with self.assertRaises(RuntimeError):
                chain(saver, queue).invoke({}, CONFIG, durability="sync")
            chain(saver, queue).invoke(None, CONFIG, durability="sync")
            self.assertEqual(db.execute("SELECT count(*) FROM outbox").fetchone(), (2,))

    def test_the_crash_test_in_the_starter_of_voucher_rows_finds_its_defect(self):
        with redirect_stdout(StringIO()):
            names = runpy.run_path(str(MODULE / "voucher_rows/starter.py"), run_name="__main__")
        self.assertEqual(names["report"].story.rule.name, "once")

"""What LangGraph does across a deploy, after a timeout, and with a thread that is stuck.

If a test fails after an upgrade, edit the lesson that its class names. Pruning needs Postgres, and
is in integration_tests/postgres/test_pruning.py.
"""

import asyncio
import threading
import unittest
from contextlib import suppress
from contextvars import ContextVar
from typing import TypedDict

import httpx
import offline  # noqa: F401
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.errors import NodeTimeoutError
from langgraph.graph import START, StateGraph
from langgraph.types import Command, RetryPolicy, interrupt
from pydantic import BaseModel, ValidationError

CONFIG = {"configurable": {"thread_id": "t"}}


class State(TypedDict, total=False):
    kept: int
    answer: str


def ask(state):
    return {"answer": interrupt("old")}


class OneThread(unittest.TestCase):
    def setUp(self):
        self.saver, self.ran = InMemorySaver(), []

    def chain(self, names, schema=State, **bodies):
        """Nodes in a row, with one letter for each. They record that they ran."""

        def node(name):
            def run(state):
                self.ran.append(name)
                return bodies[name](state) if name in bodies else None

            return run

        builder = StateGraph(schema).add_sequence([(name, node(name)) for name in names])
        return builder.add_edge(START, names[0]).compile(checkpointer=self.saver)

    def one_node(self, node, **settings):
        builder = StateGraph(State).add_node("a", node, **settings).add_edge(START, "a")
        return builder.compile(checkpointer=self.saver)


class Lesson17Part1(OneThread):
    def setUp(self):
        super().setUp()
        self.old = self.chain("abc", b=ask)
        (self.pause,) = self.old.invoke({"kept": 1}, CONFIG)["__interrupt__"]
        self.ran.clear()

    def resume(self, graph):
        return graph.invoke(Command(resume={self.pause.id: "no"}), CONFIG)

    def test_a_rename_ends_the_thread_silently_and_the_old_name_brings_back_the_answer(self):
        renamed = self.chain("axc", x=ask)
        self.assertEqual(renamed.invoke(Command(resume="no"), CONFIG), {"kept": 1})
        self.assertEqual((self.ran, renamed.get_state(CONFIG).tasks), ([], ()))
        self.assertEqual(self.old.invoke(None, CONFIG)["answer"], "no")

    def test_a_node_added_before_is_skipped_and_one_added_after_runs(self):
        self.resume(self.chain("axbyc", b=ask))
        self.assertEqual(self.ran, list("byc"))

    def test_a_finished_node_that_is_moved_runs_again(self):
        self.resume(self.chain("bac", b=ask))
        self.assertEqual(self.ran, list("bac"))

    def test_a_question_put_first_takes_the_answer_even_by_id(self):
        graph = self.chain("abc", b=lambda state: {"answer": interrupt("new")})
        self.assertEqual(self.resume(graph)["answer"], "no")

    def test_a_removed_question_ignores_its_answer(self):
        self.assertEqual(self.resume(self.chain("abc")), {"kept": 1})
        self.assertEqual(self.ran, list("bc"))

    def test_a_removed_key_loses_its_value_and_a_new_key_is_missing(self):
        class Renamed(TypedDict):
            held: int

        graph = self.chain("abc", Renamed, b=lambda state: {"held": state["held"]})
        self.assertEqual(graph.get_state(CONFIG).values, {})
        self.assertRaises(KeyError, self.resume, graph)

    def test_a_required_pydantic_field_breaks_get_state(self):
        class Strict(BaseModel):
            kept: int
            added: int

        self.assertRaises(ValidationError, self.chain("abc", Strict).get_state, CONFIG)


class Lesson17Part2(OneThread):
    def test_a_timeout_needs_an_async_node(self):
        self.assertRaises(ValueError, self.one_node, ask, timeout=1)

    def test_work_in_another_thread_outlives_the_timeout_of_every_attempt(self):
        acted, given_up, threads = [], threading.Event(), []

        async def node(state):
            threads.append(threading.Thread(target=lambda: acted.append(given_up.wait(60))))
            threads[-1].start()
            await asyncio.Event().wait()

        policy = RetryPolicy(initial_interval=0, jitter=False)
        graph = self.one_node(node, timeout=0.2, retry_policy=policy)
        with self.assertRaises(NodeTimeoutError) as raised:
            asyncio.run(graph.ainvoke({}, CONFIG))
        given_up.set()
        for thread in threads:
            thread.join()
        self.assertEqual(acted, [True] * 3)
        self.assertNotIsInstance(raised.exception, TimeoutError)

    def test_the_default_policy(self):
        def status(code):
            return httpx.HTTPStatusError("", request=None, response=httpx.Response(code))

        class Unknown(Exception):
            pass

        policy = RetryPolicy()
        errors = [ConnectionError(), status(503), Unknown(), TimeoutError(), status(429)]
        self.assertEqual(list(map(policy.retry_on, errors)), [True, True, True, False, False])
        waits = (policy.initial_interval, policy.backoff_factor, policy.jitter)
        self.assertEqual((policy.max_attempts, *waits), (3, 0.5, 2, True))

    def test_attempts_are_counted_afresh_in_each_call(self):
        def node(state):
            self.ran.append("a")
            raise ConnectionError

        graph = self.one_node(node, retry_policy=RetryPolicy(initial_interval=0, jitter=False))
        for message in ({}, None):
            self.assertRaises(ConnectionError, graph.invoke, message, CONFIG)
        self.assertEqual(len(self.ran), 6)


class Lesson17Part3(OneThread):
    def test_a_deleted_thread_is_a_new_one(self):
        graph = self.chain("a")
        graph.invoke({"kept": 1}, CONFIG)
        self.saver.delete_thread("t")
        self.saver.delete_thread("t")
        snapshot = graph.get_state(CONFIG)
        self.assertEqual((snapshot.created_at, snapshot.values, snapshot.next), (None, {}, ()))

    def test_a_result_without_its_checkpoint_empties_next_and_keeps_the_task(self):
        class DiesAtTheEnd(InMemorySaver):
            def put(self, config, checkpoint, metadata, versions):
                if metadata["step"] == 1:
                    raise ConnectionError
                return super().put(config, checkpoint, metadata, versions)

        self.saver = DiesAtTheEnd()
        graph = self.chain("a", a=lambda state: {"kept": 1})
        self.assertRaises(ConnectionError, graph.invoke, {}, CONFIG, durability="sync")
        snapshot = graph.get_state(CONFIG)
        self.assertEqual((snapshot.next, snapshot.values), ((), {"kept": 1}))
        self.assertEqual([task.result for task in snapshot.tasks], [{"kept": 1}])

    def test_memory_and_sqlite_cannot_prune(self):
        with SqliteSaver.from_conn_string(":memory:") as sqlite:
            for saver in (self.saver, sqlite):
                self.assertRaises(NotImplementedError, saver.prune, ["t"])


class Lesson17Part4(OneThread):
    def test_a_node_that_fails_after_its_answer_keeps_the_question_and_the_answer(self):
        errors = [ConnectionError()]

        def node(state):
            update = ask(state)
            if errors:
                raise errors.pop()
            return update

        graph = self.one_node(node)
        graph.invoke({}, CONFIG)
        with suppress(ConnectionError):
            graph.invoke(Command(resume="yes"), CONFIG)
        snapshot = graph.get_state(CONFIG)
        self.assertEqual([pause.value for pause in snapshot.interrupts], ["old"])
        self.assertIn("ConnectionError", str(snapshot.tasks[0].error))
        self.assertEqual(graph.invoke(None, CONFIG), {"answer": "yes"})

    def test_a_node_that_asks_after_a_failure_keeps_the_error(self):
        errors = [ConnectionError()]

        def node(state):
            if errors:
                raise errors.pop()
            return ask(state)

        graph = self.one_node(node)
        self.assertRaises(ConnectionError, graph.invoke, {}, CONFIG)
        graph.invoke(None, CONFIG)
        (task,) = graph.get_state(CONFIG).tasks
        self.assertTrue(task.error and task.interrupts)

    def test_a_node_that_returned_nothing_has_an_empty_result(self):
        builder = StateGraph(State).add_node("a", lambda state: None).add_node("b", ask)
        graph = builder.add_edge(START, "a").add_edge(START, "b").compile(checkpointer=self.saver)
        graph.invoke({}, CONFIG)
        results = {task.name: task.result for task in graph.get_state(CONFIG).tasks}
        self.assertEqual(results, {"a": {}, "b": None})

    def test_a_context_variable_reaches_nodes_that_run_side_by_side(self):
        current = ContextVar("current")
        builder = StateGraph(State)
        for name in "ab":
            builder.add_node(name, lambda state: self.ran.append(current.get()))
            builder.add_edge(START, name)
        current.set("t")
        builder.compile().invoke({})
        self.assertEqual(self.ran, ["t", "t"])

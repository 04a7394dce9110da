"""What Lesson 14 says about LangGraph. If a test fails after an upgrade, edit the part it names."""

import threading
import unittest
from contextlib import suppress
from typing import Any, TypedDict

import offline  # noqa: F401
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt

CONFIG = {"configurable": {"thread_id": "t"}}


class State(TypedDict, total=False):
    first: Any
    second: Any


class Killed(BaseException):
    pass


def first(state):
    return {"first": interrupt("first")}


def second(state):
    return {"second": interrupt("second")}


def side_by_side(*nodes):
    builder = StateGraph(State)
    for node in nodes:
        builder.add_node(node).add_edge(START, node.__name__)
    return builder.compile(InMemorySaver())


def in_a_row():
    builder = StateGraph(State).add_sequence([first, second]).add_edge(START, "first")
    return builder.compile(InMemorySaver())


def send(graph, *messages):
    return [graph.invoke(message, CONFIG, durability="sync") for message in messages][-1]


class Part2Defects(unittest.TestCase):
    def test_none_gives_a_bare_answer_to_the_next_question_of_the_same_node(self):
        def both(state):
            return first(state) | second(state)

        result = send(side_by_side(both), {}, Command(resume="yes"), None)
        self.assertEqual(result, {"first": "yes", "second": "yes"})

    def test_none_leaves_the_question_of_the_next_node_waiting(self):
        result = send(in_a_row(), {}, Command(resume="yes"), None)
        self.assertEqual(result["__interrupt__"][0].value, "second")


class Part3Caller(unittest.TestCase):
    def test_a_repeated_bare_answer_answers_the_next_question(self):
        result = send(in_a_row(), {}, Command(resume="yes"), Command(resume="yes"))
        self.assertEqual(result, {"first": "yes", "second": "yes"})

    def test_an_answer_by_id_carries_any_value_to_its_own_question_alone(self):
        for value in (None, {}, False):
            graph = in_a_row()
            answer = Command(resume={send(graph, {})["__interrupt__"][0].id: value})
            result = send(graph, answer, answer)
            self.assertIsInstance(result["first"], type(value))
            self.assertEqual(result["__interrupt__"][0].value, "second")

    def test_a_snapshot_tells_done_tasks_from_waiting_ones(self):
        def quiet(state):
            return None

        graph = side_by_side(first, second, quiet)
        ids = {pause.value: pause.id for pause in send(graph, {})["__interrupt__"]}
        send(graph, Command(resume={ids["first"]: "yes"}))
        snapshot = graph.get_state(CONFIG)
        self.assertEqual([pause.value for pause in snapshot.interrupts], ["second"])
        results = {each.name: each.result for each in snapshot.tasks}
        self.assertEqual(results, {"first": {"first": "yes"}, "second": None, "quiet": {}})

    def test_a_question_can_wait_beside_a_task_that_was_cut_short(self):
        def killed(state):
            raise Killed

        graph = side_by_side(first, killed)
        with suppress(Killed):
            graph.invoke({}, CONFIG | {"max_concurrency": 1}, durability="sync")
        tasks = [(each.result, len(each.interrupts)) for each in graph.get_state(CONFIG).tasks]
        self.assertEqual(tasks, [(None, 1), (None, 0)])


class Part4Entrypoints(unittest.TestCase):
    def test_the_body_starts_over_and_a_task_is_matched_by_order_not_arguments(self):
        starts = []

        @task
        def echo(value):
            return value

        @entrypoint(checkpointer=InMemorySaver())
        def workflow(_):
            starts.append(1)
            saved = echo(len(starts)).result()
            interrupt("Go on?")
            return [len(starts), saved]

        self.assertEqual(send(workflow, "go", Command(resume="yes")), [2, 1])

    def test_sync_does_not_wait_for_the_result_of_a_task_to_be_saved(self):
        went_on, overtaken = threading.Event(), []

        class SlowSaver(InMemorySaver):
            def put_writes(self, config, writes, *rest, **named):
                if any(value == "the key" for _, value in writes):
                    overtaken.append(went_on.wait(30))
                super().put_writes(config, writes, *rest, **named)

        @task
        def new_key():
            return "the key"

        @entrypoint(checkpointer=SlowSaver())
        def workflow(_):
            new_key().result()
            went_on.set()

        send(workflow, "go")
        self.assertEqual(overtaken, [True])


class Part5Store(unittest.TestCase):
    def test_a_search_gives_ten_items_from_the_namespace_and_below(self):
        store = InMemoryStore()
        for number in range(12):
            store.put(("swims", "m7"), str(number), {})
        self.assertEqual(len(store.search(("swims",))), 10)
        self.assertEqual(len(store.search(("swims", "m7"), offset=10)), 2)

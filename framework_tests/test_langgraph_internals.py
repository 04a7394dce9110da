"""What handrail.testing takes from LangGraph's internals. A failure here names the file to mend."""

import asyncio
import contextlib
import inspect
import itertools
import threading
import unittest
from typing import TypedDict
from unittest import mock

import offline  # noqa: F401
from crash_graphs import Order, chain, review
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from handrail.testing import running_inline, shortcuts
from handrail.testing.crash.tasks import answers_so_far, questions_in, watching_tasks
from handrail.testing.saver import NO_TASK

CONFIG = {"configurable": {"thread_id": "1"}}


def two_nodes(node):
    builder = StateGraph(Order).add_node("a", node).add_node("b", node)
    return builder.add_edge(START, "a").add_edge(START, "b").compile(InMemorySaver())


class InlineTest(unittest.TestCase):
    """testing/inline.py"""

    def test_tasks_go_through_langchains_pool_and_only_this_thread_runs_inline(self):
        def threads_used():
            used = set()
            two_nodes(lambda _: used.add(threading.current_thread())).invoke({}, CONFIG)
            return used

        with running_inline():
            self.assertEqual(threads_used(), {threading.current_thread()})
            other = threading.Thread(target=lambda: elsewhere.update(threads_used()))
            elsewhere = set()
            other.start()
            other.join()
        self.assertTrue(elsewhere and other not in elsewhere)

    def test_a_stream_that_waits_for_output_does_not_block_its_tasks(self):
        def stream():
            with running_inline():
                graph = two_nodes(lambda _, writer: writer("hello"))
                events.extend(graph.stream({}, CONFIG, stream_mode="custom"))

        events, thread = [], threading.Thread(target=stream, daemon=True)
        thread.start()
        thread.join(60)
        self.assertEqual(events, ["hello", "hello"])


class ShortcutsTest(unittest.TestCase):
    """testing/shortcuts.py"""

    def test_a_second_node_and_a_second_graph_find_their_answers_in_the_caches(self):
        def node(state: Order):
            return review(state)

        with running_inline():
            two_nodes(node)
            self.assertGreater(shortcuts._known_hints.cache_info().hits, 0)
            self.assertGreater(shortcuts._function_signature.cache_info().hits, 0)
            for cache in (shortcuts._method_signature, shortcuts._instructions):
                before = cache.cache_info()
                two_nodes(node)
                self.assertGreater(cache.cache_info().hits, before.hits)
                self.assertEqual(cache.cache_info().misses, before.misses)

    def test_a_cached_signature_is_the_real_one(self):
        method = InMemorySaver().put_writes
        self.assertEqual(shortcuts._signature(method), inspect.signature(method))

    def test_metadata_is_merged_as_langchain_does_it(self):
        plain = [{}, {"a": 1}, {"a": {"x": 1}, "b": 2}, {"a": {"y": 2}}]
        versions = [{"lc_versions": each} for each in ({"x": "1"}, {"y": "2"}, None)]
        for base, incoming in itertools.product(plain + versions, repeat=2):
            real = shortcuts._merge_metadata(base, incoming)
            self.assertEqual(shortcuts._merged_metadata(base, incoming), real)
        constants = shortcuts._merge_metadata.__code__.co_consts
        keys = {each for each in constants if isinstance(each, str) and " " not in each}
        self.assertEqual(keys, {"lc_versions"})

    def test_a_class_that_changes_between_two_blocks_is_read_again(self):
        class State(TypedDict):
            first: int

        with running_inline():
            self.assertEqual(list(StateGraph(State).channels), ["first"])
        State.__annotations__["second"] = int
        expected = list(StateGraph(State).channels)
        with running_inline():
            self.assertEqual(list(StateGraph(State).channels), expected)


class TasksTest(unittest.TestCase):
    """testing/crash/tasks.py"""

    def test_every_task_is_seen_and_can_be_reordered_sync_or_async(self):
        for invoke in (
            lambda g: g.invoke({}, CONFIG),
            lambda g: asyncio.run(g.ainvoke({}, CONFIG)),
        ):
            watcher = mock.Mock(order=lambda tasks: tasks[::-1])
            with running_inline(), watching_tasks(lambda watcher=watcher: watcher):
                invoke(two_nodes(lambda _: None))
            names = [call.args[1].name for call in watcher.task_starts.call_args_list]
            self.assertEqual(names, ["__start__", "b", "a"])

    def test_a_resumed_task_has_its_place_and_counts_its_answers(self):
        graph = chain(("ask", lambda _: [interrupt(1), interrupt(2)]), checkpointer=InMemorySaver())
        watcher = mock.Mock(order=list)
        with watching_tasks(lambda: watcher):
            graph.invoke({}, CONFIG)
            graph.invoke(Command(resume="yes"), CONFIG)
        raised = [call.args for call in watcher.task_raises.call_args_list]
        asked = [(answers_so_far(task), questions_in(error)[0].value) for task, error in raised]
        self.assertEqual(asked, [(0, 1), (1, 2)])
        self.assertEqual(raised[0][0].place, raised[1][0].place)

    def test_a_question_is_seen_even_if_the_node_catches_its_exception(self):
        def swallow(_):
            with contextlib.suppress(Exception):
                interrupt("Pay?")

        watcher = mock.Mock(order=list)
        with watching_tasks(lambda: watcher):
            chain(swallow, checkpointer=InMemorySaver()).invoke({}, CONFIG)
        self.assertEqual(watcher.task_goes_on.call_args.args[0].pausing[0], "Pay?")


class WritesTest(unittest.TestCase):
    """testing/saver.py, testing/caller.py and testing/crash/writes.py"""

    def test_the_names_under_which_questions_answers_and_errors_are_saved(self):
        saver = InMemorySaver()
        graph = chain(("ask", lambda state: review(state)["missing"]), checkpointer=saver)
        graph.invoke({"order": "A"}, CONFIG)
        with self.assertRaises(KeyError):
            graph.invoke(Command(resume=True), CONFIG)
        writes = {
            (task == NO_TASK, name) for task, name, _ in saver.get_tuple(CONFIG).pending_writes
        }
        own = {(False, name) for name in ("__interrupt__", "__resume__", "__error__")}
        self.assertEqual(writes, own | {(True, "__resume__")})

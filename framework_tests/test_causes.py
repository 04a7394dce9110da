"""The likely causes of the errors that a graph raises, each from a real run of LangGraph."""

import operator
import unittest
from typing import Annotated, TypedDict

import offline  # noqa: F401
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send, interrupt

from handrail.course.catalogue import load_course
from handrail.explore.causes import likely_cause
from handrail.explore.story import CauseKind
from handrail.files import read_text
from handrail.reporting import explain
from handrail.runner.command import Runner
from handrail.testing.inline import finished

CONFIG = {"configurable": {"thread_id": "t"}, "recursion_limit": 5}


class State(TypedDict):
    n: int
    item: dict
    log: Annotated[list, operator.add]


class Narrow(TypedDict):
    item: dict


def graph_of(*nodes, router=None, routes=None, saved=True):
    """A graph whose nodes all run in its first step. `router` follows the first of them."""
    builder = StateGraph(State)
    for number, node in enumerate(nodes):
        builder.add_node(f"node{number}", node)
        builder.add_edge(START, f"node{number}")
    if router:
        builder.add_conditional_edges("node0", router, routes)
    return builder.compile(checkpointer=InMemorySaver() if saved else None)


def idle(state):
    return None


def pauses(state):
    interrupt("sure?")


def narrow(state: Narrow):
    return {"n": state["n"]}


async def awaited(state):
    return {"n": state["total"]}


class GraphErrors(unittest.TestCase):
    def cause_of(self, call):
        try:
            call()
        except Exception as error:
            return likely_cause(error)
        self.fail("nothing was raised")

    def assert_cause(self, kind, graph, message, words=""):
        cause = self.cause_of(lambda: graph.invoke(message, CONFIG))
        self.assertEqual(cause and cause.kind, kind)
        self.assertIn(words, cause.text if cause else "")

    def test_a_key_that_the_schema_lacks_in_a_node_a_router_and_an_async_node(self):
        kind, message = CauseKind.UNDECLARED_KEY, {"n": 1, "total": 2}
        self.assert_cause(kind, graph_of(lambda state: state["total"]), message, "'total'")
        self.assert_cause(kind, graph_of(idle, router=lambda state: state["total"]), message)
        cause = self.cause_of(lambda: finished(graph_of(awaited).ainvoke(message, CONFIG)))
        self.assertEqual(cause.kind, kind)

    def test_a_declared_key_is_told_apart_by_why_it_is_absent(self):
        def reads(state):
            return {"n": state["n"]}

        self.assert_cause(CauseKind.UNSET_KEY, graph_of(reads), {"item": {}})
        self.assert_cause(CauseKind.EMPTY_THREAD, graph_of(reads), Command(resume=True))
        self.assert_cause(CauseKind.HIDDEN_KEY, graph_of(narrow), {"n": 1, "item": {}})

    def test_a_thread_that_was_really_paused_is_not_called_empty(self):
        graph = graph_of(lambda state: interrupt("sure?") and state["n"])
        graph.invoke({"item": {}}, CONFIG)
        self.assert_cause(CauseKind.UNSET_KEY, graph, Command(resume=True))

    def test_a_key_of_any_other_dict_is_not_blamed_on_the_schema(self):
        def other(state):
            prices = {}
            return prices["total"]

        for node in (other, lambda state: state["item"]["total"]):
            self.assert_cause(None, graph_of(node), {"item": {}})

    def test_a_key_of_a_sent_message_is_not_blamed_on_the_schema(self):
        builder = StateGraph(State).add_node("work", lambda message: message["total"])
        builder.add_conditional_edges(START, lambda state: [Send("work", {})])
        self.assert_cause(None, builder.compile(), {"n": 1})

    def test_an_endless_cycle(self):
        graph = graph_of(idle, router=lambda state: "node0")
        self.assert_cause(CauseKind.RECURSION_LIMIT, graph, {"n": 1})

    def test_invalid_updates(self):
        both = graph_of(lambda state: {"n": 1}, lambda state: {"n": 2})
        self.assert_cause(CauseKind.TWO_UPDATES, both, {"n": 0}, "'n'")
        self.assert_cause(CauseKind.NOT_AN_UPDATE, graph_of(lambda state: "next"), {"n": 0})

    def test_a_route_that_is_not_listed(self):
        graph = graph_of(idle, router=lambda state: "late", routes={"done": END})
        self.assert_cause(CauseKind.UNKNOWN_ROUTE, graph, {"n": 0}, "'late', and its routes are")

    def test_empty_inputs(self):
        self.assert_cause(CauseKind.EMPTY_THREAD, graph_of(idle), None)
        self.assert_cause(CauseKind.EMPTY_COMMAND, graph_of(idle), Command(resume=None))

    def test_no_checkpointer(self):
        graph = graph_of(pauses, saved=False)
        self.assert_cause(CauseKind.NO_CHECKPOINTER, graph, Command(resume=True))
        cause = self.cause_of(lambda: graph.get_state(CONFIG))
        self.assertEqual(cause.kind, CauseKind.NO_CHECKPOINTER)

    def test_one_answer_for_two_pauses(self):
        graph = graph_of(pauses, pauses)
        graph.invoke({"n": 0}, CONFIG)
        self.assert_cause(CauseKind.SEVERAL_PAUSES, graph, Command(resume=True))

    def test_a_pause_outside_a_graph(self):
        self.assertEqual(self.cause_of(lambda: pauses({})).kind, CauseKind.OUTSIDE_GRAPH)

    def test_the_frameworks_own_records_read_as_dicts(self):
        graph = graph_of(pauses)
        pause = graph.invoke({"n": 0}, CONFIG)["__interrupt__"][0]
        snapshot = graph.get_state(CONFIG)
        self.assertIn("`value`", self.cause_of(lambda: pause["value"]).text)
        self.assertIn("`next`", self.cause_of(lambda: snapshot["next"]).text)
        self.assertIn("`tool_calls`", self.cause_of(lambda: AIMessage("")["content"]).text)

    def test_a_nodes_own_error_has_no_cause(self):
        def fails(state):
            raise RuntimeError("Cannot use Command(resume=...) without checkpointer")

        self.assert_cause(None, graph_of(fails, saved=False), {"n": 0})


class InExercises(unittest.TestCase):
    def told(self, name, old, new):
        """What `check` says about the exercise's solution with one edit."""
        exercise = load_course().exercise(name)
        solution = read_text(exercise.solution)
        self.assertIn(old, solution)
        with Runner() as runner:
            verdict = runner.run(exercise.check(solution.replace(old, new).encode()))
        return " ".join(explain(exercise, verdict).split())

    def test_an_undeclared_key(self):
        told = self.told("pause_once", "    value: int\n", "")
        self.assertRegex(told, r"KeyError\('value'\).*does not declare 'value'.*See Lesson 7")

    def test_a_thread_that_restarted_empty(self):
        first_call = '    graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config)\n'
        told = self.told("signed_in_reviewer", first_call, "")
        self.assertRegex(told, r"KeyError\('run_id'\).*has no checkpoint.*See Lesson 9")

    def test_an_event_read_as_a_dict(self):
        told = self.told("catch_migrations", "event.kind", 'event["kind"]')
        self.assertRegex(told, r"`Event` is not a dict.*`kind`.*handrail read engine")

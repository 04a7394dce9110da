"""How LangGraph handles cycles, routers, reducers and parallel pauses.

If a test fails after an upgrade, edit the lesson that its class names.
"""

import operator
import unittest
from typing import Annotated, TypedDict

import offline  # noqa: F401
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphInterrupt, GraphRecursionError, InvalidUpdateError
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Overwrite, interrupt
from langgraph.utils.config import ensure_config

CONFIG = {"configurable": {"thread_id": "t"}, "max_concurrency": 1}


class State(TypedDict, total=False):
    plain: list
    notes: Annotated[list, operator.add]


def side_by_side(router=None, **nodes):
    builder = StateGraph(State)
    for name, node in nodes.items():
        builder.add_node(name, node).add_edge(START, name)
        if router:
            builder.add_conditional_edges(name, router)
    return builder.compile(checkpointer=InMemorySaver())


class Lesson8Cycles(unittest.TestCase):
    def test_no_counter_the_limit_raises_and_is_10007_by_default(self):
        graph = side_by_side(lambda state: "a", a=lambda state: None)
        with self.assertRaises(GraphRecursionError):
            graph.invoke({}, CONFIG | {"recursion_limit": 3})
        self.assertEqual(ensure_config()["recursion_limit"], 10007)

    def test_a_router_only_reads_its_writes_and_undeclared_keys_vanish(self):
        graph = side_by_side(lambda state: state.update(plain=[1]) or END, a=lambda s: {"mood": 1})
        self.assertEqual(graph.invoke({"plain": []}, CONFIG), {"plain": [], "notes": []})

    def test_a_router_only_reads_a_change_in_place_is_not_checkpointed(self):
        graph = side_by_side(a=lambda state: state["plain"].append(1))
        self.assertEqual(graph.invoke({"plain": []}, CONFIG, durability="sync")["plain"], [1])
        self.assertEqual(graph.get_state(CONFIG).values["plain"], [])

    def test_a_router_only_reads_its_failure_loses_the_nodes_work(self):
        runs = []
        graph = side_by_side(lambda state: END if runs[1:] else 1 / 0, a=runs.append)
        with self.assertRaises(ZeroDivisionError):
            graph.invoke({}, CONFIG)
        graph.invoke(None, CONFIG)
        self.assertEqual(len(runs), 2)

    def test_one_way_out_of_a_node_a_goto_cancels_no_edge(self):
        for goto, ran in ((END, ["b"]), ("c", ["b", "c"])):
            builder = StateGraph(State).add_node("a", lambda state, goto=goto: Command(goto=goto))
            builder.add_node("b", lambda s: {"notes": ["b"]}).add_node(
                "c", lambda s: {"notes": ["c"]}
            )
            graph = builder.add_edge(START, "a").add_edge("a", "b").compile()
            self.assertEqual(graph.invoke({})["notes"], ran)

    def test_a_pause_is_an_exception_that_a_wide_handler_swallows(self):
        def ask(state):
            try:
                interrupt("well?")
            except Exception as error:
                return {"notes": [isinstance(error, GraphInterrupt)]}

        self.assertEqual(side_by_side(a=ask).invoke({}, CONFIG), {"notes": [True]})

    def test_reducers_add_unless_overwritten(self):
        for update, notes in (([1], [1, 1]), ([], [1]), (Overwrite([]), [])):
            graph = side_by_side(a=lambda state, update=update: {"notes": update})
            self.assertEqual(graph.invoke({"notes": [1]}, CONFIG)["notes"], notes)

    def test_reducers_add_and_a_plain_key_takes_one_write_a_step(self):
        with self.assertRaises(InvalidUpdateError):
            side_by_side(a=lambda s: {"plain": [1]}, b=lambda s: {"plain": [2]}).invoke({}, CONFIG)

    def test_asking_again_in_a_loop_replays_every_answer(self):
        heard = []
        graph = side_by_side(a=lambda state: heard.extend(interrupt("well?") for _ in range(3)))
        for message in ({}, *(Command(resume=answer) for answer in "xyz")):
            graph.invoke(message, CONFIG)
        self.assertEqual("".join(heard), "xxyxyz")

    def test_two_pauses_at_once_need_an_id_until_one_is_left(self):
        runs = []
        graph = side_by_side(
            a=lambda state: {"notes": [interrupt("a")]},
            b=lambda state: runs.append("b") or {"notes": [interrupt("b")]},
        )
        ids = {pause.value: pause.id for pause in graph.invoke({}, CONFIG)["__interrupt__"]}
        with self.assertRaises(RuntimeError):
            graph.invoke(Command(resume="whose?"), CONFIG)
        graph.invoke(Command(resume={ids["a"]: "first"}), CONFIG)
        self.assertEqual([pause.value for pause in graph.get_state(CONFIG).interrupts], ["b"])
        self.assertEqual(len(runs), 2)
        for answer in ("second", "too late"):
            self.assertEqual(
                graph.invoke(Command(resume=answer), CONFIG)["notes"], ["first", "second"]
            )

    def test_two_pauses_at_once_a_resume_starts_an_unknown_thread(self):
        graph = side_by_side(a=lambda state: {"notes": ["ran"]})
        self.assertEqual(graph.invoke(Command(resume="yes"), CONFIG)["notes"], ["ran"])

"""Forks price negotiations before different visits to their nodes, and runs each fork on."""

import operator
import sqlite3
from collections import defaultdict
from contextlib import closing
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from handrail.explore import Code, Lane, Rule, Sizes, World, show
from handrail.testing import repeatable_config, running_inline

SEE = "Copying a checkpoint"
MOMENT = Rule("moment", "the fork must start just before the visit that was asked for", SEE, 2)
AFRESH = Rule("afresh", "the fork must run the node again", SEE)
ALONE = Rule("alone", "the fork must be one checkpoint, apart from the original", SEE)

RULES = (MOMENT, AFRESH, ALONE)
FAULTS = 0
DEFINES = ("fork",)

# A step is a fork (thread, node, visit, new_id), or what a customer sends (thread, messages).
# "new" asks for a quote, True accepts an offer, False refuses it, and "again" has it repeated.
ROOF, PORCH = ("roof", ["new", False, False]), ("porch", ["new", True])
PLAIN = [ROOF, PORCH, ("roof", "price", 1, "trial")]
TWINS = ("roof", "roof2", "Roof", " roof ", "roof:1", "7", "007")
EVERY_VISIT = [("roof", node, visit, "trial") for visit in range(1, 6) for node in ("price", "ask")]
UNUSUAL = {
    "each visit is forked in turn": [ROOF, PORCH, *EVERY_VISIT],
    "a thread has ended": [ROOF, PORCH, *(("porch", "ask", visit, "trial") for visit in (1, 2))],
    "a thread ends and starts again": [("roof", ["new", True, "new", False]), *EVERY_VISIT],
    "several visits have one state": [("roof", ["new", *["again"] * 3, False]), *EVERY_VISIT],
    "a thread goes on between two forks": [
        ROOF,
        *[("roof", "ask", 3, "trial")] * 2,
        ("roof", [False]),
        *(("roof", "ask", visit, "trial") for visit in (3, 4)),
    ],
    "a node or a thread does not exist": [
        ROOF,
        *(("roof", node, 1, "trial") for node in ("sign", "pri", "asks", "Ask", "ask ", "", END)),
        *((thread, "price", 1, "trial") for thread in ("shed", "roo", "roof ", "")),
    ],
    "ids are alike": [
        *((thread, ["new"]) for thread in TWINS),
        *((thread, "ask", 1, thread) for thread in TWINS),
        ("roof", "ask", 1, "roof2"),
    ],
}


class State(TypedDict):
    job: str
    offers: Annotated[list[int], operator.add]
    answer: object
    site: dict[int, Any]


class Builder:
    """The graph, with the nodes that ran and the state before each visit to each."""

    def __init__(self, saver: Any) -> None:
        self.ran: list[str] = []
        self.visits: dict[tuple[str, str], list[State]] = defaultdict(list)
        builder = StateGraph(State).add_node("price", self._price).add_node("ask", self._ask)
        builder.add_conditional_edges(START, lambda state: self._visit("price", state))
        builder.add_conditional_edges("price", lambda state: self._visit("ask", state))
        builder.add_conditional_edges(
            "ask", lambda state: END if state["answer"] is True else self._visit("price", state)
        )
        self.graph = builder.compile(checkpointer=saver)

    def send(self, thread: str, message: object) -> None:
        start = {"job": thread, "answer": None, "site": {1: {"slate"}, 2: b""}}
        sent = start if message == "new" else Command(resume=message)
        self.graph.invoke(sent, repeatable_config(thread), durability="sync")

    def _visit(self, node: str, state: State) -> str:
        self.visits[state["job"], node].append(state)
        return node

    def _price(self, state: State) -> dict[str, Any]:
        self.ran.append("price")
        return {"offers": [] if state["answer"] == "again" else [900 - 5 * len(state["offers"])]}

    def _ask(self, state: State) -> dict[str, Any]:
        self.ran.append("ask")
        return {"answer": interrupt(state["offers"][-1])}


def scenario(world: World, code: Code) -> None:
    steps = world.vary("steps", PLAIN, UNUSUAL)
    if rounds := world.vary("the number of rounds", 0, Sizes(102).stretched(code.numbers, 260)):
        steps = [("roof", ["new", *[False] * (rounds - 1)])]
        steps += [("roof", "ask", visit, "trial") for visit in (1, rounds)]
    in_sqlite = world.vary("saver", False, {"the original is a SqliteSaver": True})
    with closing(sqlite3.connect(":memory:", check_same_thread=False)) as db, running_inline():
        builder = Builder(SqliteSaver(db) if in_sqlite else InMemorySaver())
        fork, savers = code.load().fork, [builder.graph.checkpointer]
        for thread, *rest in steps:
            if len(rest) == 1:
                world.note(show(thread), f"is sent {show(rest[0])}", Lane.OUTSIDE)
                for message in rest[0]:
                    builder.send(thread, message)
                continue
            before = list(savers[0].list(None))
            _try_fork(world, builder, fork, savers, (thread, *rest))
            kept = builder.graph.checkpointer is savers[0] and list(savers[0].list(None)) == before
            world.require(ALONE, kept, "the original saver has changed")


def _try_fork(world: World, builder: Builder, fork: Any, savers: list[Any], asked: Any) -> None:
    thread, node, visit, new_id = asked
    world.note("", f"fork {thread!r} before visit {visit} to {node!r}, as {new_id!r}")
    states = builder.visits[thread, node][visit - 1 :]
    builder.ran.clear()
    try:
        saver = fork(builder.graph, *asked)
    except Exception as error:
        if states or not isinstance(error, LookupError):
            world.fail_with(MOMENT, error)
        world.require(ALONE, not builder.ran, f"forking ran {show(builder.ran)}")
        return
    world.require(MOMENT, states, "there was no such visit, and you raise no LookupError")
    world.require(ALONE, saver not in savers, "you return a saver that is in use already")
    world.require(MOMENT, isinstance(saver, InMemorySaver), f"you return a {type(saver).__name__}")
    world.require(ALONE, not builder.ran, f"forking ran {show(builder.ran)}")
    savers.append(saver)
    _require_one_checkpoint(world, saver)

    forked, config = Builder(saver), repeatable_config(new_id)
    with world.blame(MOMENT):
        snapshot = forked.graph.get_state(config)
        got, due = (snapshot.next, snapshot.values), ((node,), states[0])
        wrong = f"its next and state are {show(got)}, and should be {show(due)}"
        world.require(MOMENT, got == due, wrong)
        result = forked.graph.invoke(None, config, durability="sync")
    nodes = ["ask"] if node == "ask" else ["price", "ask"]
    afresh = forked.ran == nodes and "__interrupt__" in result
    world.require(AFRESH, afresh, f"it ran {forked.ran}, and should run {node} and pause at ask")


def _require_one_checkpoint(world: World, saver: InMemorySaver) -> None:
    held = list(saver.list(None))
    world.require(MOMENT, held, "the new saver is empty")
    world.require(ALONE, len(held) == 1, f"the new saver holds {len(held)} checkpoints")
    came_along = "what the node did last time came along, as pending writes"
    world.require(AFRESH, not held[0].pending_writes, came_along)
    # The saver keeps values and writes apart from checkpoints, and `list` shows no stray ones.
    stray = len(saver.blobs) > len(held[0].checkpoint["channel_versions"])
    stray |= any(saver.writes.values())
    world.require(ALONE, not stray, "the new saver holds values or writes of other checkpoints")

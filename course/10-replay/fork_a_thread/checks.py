"""Forks a price negotiation before different visits to its nodes, and runs the fork on."""

import operator
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import repeatable_config

SEE = "Copying a checkpoint"
MOMENT = Rule("moment", "the fork must start just before the visit that was asked for", SEE, 2)
AFRESH = Rule("afresh", "the fork must run the node again", SEE)
ALONE = Rule("alone", "the fork must be one checkpoint, apart from the original", SEE)

RULES = (MOMENT, AFRESH, ALONE)
FAULTS = 0
DEFINES = ("fork",)

# The thread, the node, the visit, and the offers made by then (None if there was no such visit).
CASES = {
    f"fork {thread!r} before visit {visit} to {node}": (thread, node, visit, offers)
    for thread, node, visit, offers in (
        ("roof", "price", 1, []),
        ("roof", "price", 2, [900]),
        ("roof", "ask", 1, [900]),
        ("roof", "ask", 3, [900, 800, 700]),
        ("porch", "price", 1, []),
        ("porch", "ask", 1, [900]),
        ("porch", "ask", 2, None),
        ("roof", "sign", 1, None),
        ("shed", "price", 1, None),
    )
}


class State(TypedDict):
    job: str
    offers: Annotated[list[int], operator.add]
    agreed: bool


def haggle(saver: InMemorySaver, ran: list[str]) -> Any:
    def price(state: State) -> dict[str, Any]:
        ran.append("price")
        return {"offers": [900 - 100 * len(state["offers"])]}

    def ask(state: State) -> dict[str, Any]:
        ran.append("ask")
        return {"agreed": interrupt(state["offers"][-1])}

    builder = StateGraph(State).add_sequence([price, ask]).add_edge(START, "price")
    builder.add_conditional_edges("ask", lambda state: END if state["agreed"] else "price")
    return builder.compile(checkpointer=saver)


def scenario(world: World, code: Code) -> None:
    original, ran = InMemorySaver(), []
    graph = haggle(original, ran)
    world.note("", "'roof' has refused 900 and 800, and is paused at 700; 'porch' accepted 900")
    thread, node, visit, offers = world.case("fork", CASES)
    for job, answers in (("roof", (False, False)), ("porch", (True,))):
        for message in ({"job": job}, *(Command(resume=answer) for answer in answers)):
            graph.invoke(message, repeatable_config(job), durability="sync")
    ran.clear()
    before = list(original.list(None))

    try:
        saver = code.load().fork(graph, thread, node, visit, "trial")
    except LookupError as error:
        if offers is not None:
            world.fail_with(MOMENT, error)
        return
    world.require(
        MOMENT, offers is not None, "there was no such visit, and you raise no LookupError"
    )
    world.require(MOMENT, isinstance(saver, InMemorySaver), f"you return a {type(saver).__name__}")
    world.require(ALONE, saver is not original, "you return the original's own saver")
    world.require(ALONE, not ran, f"forking ran {ran}")
    held = list(saver.list(None))
    world.require(MOMENT, held, "the new saver is empty")
    world.require(ALONE, len(held) == 1, f"the new saver holds {len(held)} checkpoints")
    world.require(
        AFRESH,
        not held[0].pending_writes,
        f"what {node} did last time came along, as pending writes",
    )

    forked, config = haggle(saver, ran), repeatable_config("trial")
    with world.blame(MOMENT):
        state = forked.get_state(config)
    got = state.values.get("job"), state.values.get("offers"), state.next
    due = thread, offers, (node,)
    world.require(MOMENT, got == due, f"its job, offers and next are {got}, and should be {due}")
    with world.blame(MOMENT):
        result = forked.invoke(None, config, durability="sync")
    world.note("fork", f"runs {ran}", Lane.OUTSIDE)
    world.require(
        AFRESH,
        ran[:1] == [node] and "__interrupt__" in result,
        f"it should run {node}, and pause at ask",
    )
    world.require(ALONE, list(original.list(None)) == before, "the original saver has changed")

"""The number of refusals says whose turn it is."""

from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


class State(TypedDict, total=False):
    carriers: list[str]
    refusals: list[str]
    booked: str | None


def build_graph(depot: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def begin(state: State) -> State:
        return {"refusals": [], "booked": None}

    def offer(state: State) -> State:
        carrier = state["carriers"][len(state["refusals"])]
        reason = depot.offer(carrier)
        if reason is None:
            return {"booked": carrier}
        return {"refusals": [*state["refusals"], f"{carrier}: {reason}"]}

    def route(state: State) -> str:
        more = len(state["refusals"]) < len(state["carriers"])
        return "offer" if state["booked"] is None and more else END

    builder = StateGraph(State)
    builder.add_node("begin", begin)
    builder.add_node("offer", offer)
    builder.add_edge(START, "begin")
    builder.add_conditional_edges("begin", route)
    builder.add_conditional_edges("offer", route)
    return builder.compile(checkpointer=checkpointer)

"""A router that forgets. The task is in next_carrier.md."""

from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


class State(TypedDict, total=False):
    carriers: list[str]
    position: int
    refusals: list[str]
    booked: str | None


def build_graph(depot: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def begin(state: State) -> dict[str, Any]:
        return {"position": 0, "refusals": [], "booked": None}

    def offer(state: State) -> dict[str, Any]:
        carrier = state["carriers"][state["position"]]
        reason = depot.offer(carrier)
        return {"booked": carrier} if reason is None else {"complaint": f"{carrier}: {reason}"}

    def route(state: dict[str, Any]) -> str:
        if state["booked"]:
            return END
        state["refusals"] = [*state["refusals"], state.get("complaint")]
        state["position"] += 1
        return "offer" if state["position"] < len(state["carriers"]) else END

    builder = StateGraph(State)
    builder.add_node("begin", begin)
    builder.add_node("offer", offer)
    builder.add_edge(START, "begin")
    builder.add_edge("begin", "offer")
    builder.add_conditional_edges("offer", route)
    return builder.compile(checkpointer=checkpointer)

"""Names each row by its thread and its position, which a crash does not change."""

from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt


class State(TypedDict, total=False):
    vouchers: list[dict]
    position: int
    approved: bool


def build_graph(outbox: Any, checkpointer: Any) -> Any:
    def review(state: State) -> State:
        position = state.get("position", 0)
        return {"position": position, "approved": interrupt(state["vouchers"][position])}

    def queue(state: State, config: RunnableConfig) -> State:
        thread_id, position = config["configurable"]["thread_id"], state["position"]
        if state["approved"]:
            outbox.enqueue(f"{thread_id}:{position}", state["vouchers"][position])
        return {"position": position + 1}

    def route(state: State) -> str:
        return "review" if state["position"] < len(state["vouchers"]) else END

    builder = StateGraph(State)
    builder.add_node("review", review)
    builder.add_node("queue", queue)
    builder.add_edge(START, "review")
    builder.add_edge("review", "queue")
    builder.add_conditional_edges("queue", route, ["review", END])
    return builder.compile(checkpointer=checkpointer)

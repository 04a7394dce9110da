"""Names the failures that may pass, and sends the order as the key of every attempt."""

from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import NodeTimeoutError
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import RetryPolicy


class Shipment(TypedDict, total=False):
    order: str
    address: str
    label: str


def build_graph(carrier: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    async def buy(state: Shipment) -> Shipment:
        return {"label": await carrier.buy(state["address"], state["order"])}

    def is_transient(error: Exception) -> bool:
        if isinstance(error, carrier.HttpError):
            return error.status == 429 or error.status >= 500
        return isinstance(error, (NodeTimeoutError, TimeoutError, ConnectionError))

    policy = RetryPolicy(max_attempts=4, initial_interval=2, retry_on=is_transient)
    builder = StateGraph(Shipment).add_node("buy", buy, timeout=10, retry_policy=policy)
    return builder.add_edge(START, "buy").compile(checkpointer=checkpointer)

"""Make the timeout and the retries do what the task says. The task is in label_retries.md."""

import uuid
from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import RetryPolicy


class Shipment(TypedDict, total=False):
    order: str
    address: str
    label: str


def build_graph(carrier: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    async def buy(state: Shipment) -> Shipment:
        return {"label": await carrier.buy(state["address"], str(uuid.uuid4()))}

    # TODO: which failures does this policy retry, how soon, and with which key?
    policy = RetryPolicy(max_attempts=4)
    builder = StateGraph(Shipment).add_node("buy", buy, timeout=10, retry_policy=policy)
    return builder.add_edge(START, "buy").compile(checkpointer=checkpointer)

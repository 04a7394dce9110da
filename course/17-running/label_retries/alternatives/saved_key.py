"""Saves a random key in a step of its own, and turns each transient failure into one class."""

import asyncio
import uuid
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import RetryPolicy


class Shipment(TypedDict, total=False):
    order: str
    address: str
    key: str
    label: str


class TryAgain(Exception):
    pass


def build_graph(carrier: Any, checkpointer: Any) -> Any:
    def make_key(state: Shipment) -> Shipment:
        return {"key": uuid.uuid4().hex}

    async def buy(state: Shipment) -> Shipment:
        try:
            async with asyncio.timeout(10):
                return {"label": await carrier.buy(address=state["address"], key=state["key"])}
        except (TimeoutError, ConnectionError) as error:
            raise TryAgain from error
        except carrier.HttpError as error:
            if error.status == 429 or error.status >= 500:
                raise TryAgain from error
            raise

    policy = RetryPolicy(2, backoff_factor=1, max_attempts=4, jitter=False, retry_on=TryAgain)
    builder = StateGraph(Shipment).add_node(make_key).add_node(buy, retry_policy=policy)
    builder.add_edge(START, "make_key").add_edge("make_key", "buy")
    return builder.compile(checkpointer=checkpointer)

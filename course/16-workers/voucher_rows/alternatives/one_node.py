"""Asks about every voucher in one node. Each resume repeats the earlier rows, under their keys."""

import json
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt


class State(TypedDict):
    vouchers: list[dict]


def build_graph(outbox: Any, checkpointer: Any) -> Any:
    def review(state: State, config: RunnableConfig) -> None:
        for position, voucher in enumerate(state["vouchers"]):
            if interrupt(voucher):
                key = json.dumps([config["configurable"]["thread_id"], position])
                outbox.enqueue(key, voucher)

    builder = StateGraph(State).add_node(review).add_edge(START, "review")
    return builder.compile(checkpointer=checkpointer)

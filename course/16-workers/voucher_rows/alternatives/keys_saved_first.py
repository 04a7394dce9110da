"""Makes random keys in a node of their own, so that they are saved before any is used."""

import uuid
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt


class State(TypedDict):
    vouchers: list
    left: list


def build_graph(outbox: Any, checkpointer: Any) -> Any:
    def name(state: State) -> dict:
        return {"left": [[str(uuid.uuid4()), each] for each in state["vouchers"]]}

    def decide(state: State) -> Command:
        key, voucher = state["left"][0]
        if interrupt(voucher):
            outbox.enqueue(key, voucher)
        rest = state["left"][1:]
        return Command(update={"left": rest}, goto="decide" if rest else END)

    builder = StateGraph(State).add_sequence([name, decide]).add_edge(START, "name")
    return builder.compile(checkpointer=checkpointer)

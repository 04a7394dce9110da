"""Counts each purchase once, and records a welcome only after it has been sent."""

from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore


class Mailer:
    """A stand-in for the mail service. The check has its own."""

    def welcome(self, customer: str) -> None:
        pass


class State(TypedDict):
    purchase: str
    customer: str
    points: int


def purchases(store: BaseStore, customer: str) -> dict[str, int]:
    card = store.get(("cards",), customer)
    return {} if card is None else card.value["purchases"]


def balance(store: BaseStore, customer: str) -> int:
    return sum(purchases(store, customer).values())


def build_graph(
    mailer: Mailer, checkpointer: BaseCheckpointSaver, store: BaseStore
) -> CompiledStateGraph:
    def credit(state: State) -> None:
        entries = purchases(store, state["customer"]) | {state["purchase"]: state["points"]}
        store.put(("cards",), state["customer"], {"purchases": entries})

    def welcome(state: State) -> None:
        if store.get(("welcomed",), state["customer"]) is None:
            mailer.welcome(state["customer"])
            store.put(("welcomed",), state["customer"], {"sent": True})

    builder = StateGraph(State).add_sequence([credit, welcome])
    builder.add_edge(START, "credit")
    return builder.compile(checkpointer=checkpointer, store=store)

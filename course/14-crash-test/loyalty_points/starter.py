"""Find out how points count twice. The task is in loyalty_points.md."""

from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore

from handrail.testing import Effect, crash_test


class Mailer:
    """A stand-in for the mail service. The check has its own."""

    def welcome(self, customer: str) -> None:
        pass


class State(TypedDict):
    purchase: str
    customer: str
    points: int


def balance(store: BaseStore, customer: str) -> int:
    card = store.get(("cards",), customer)
    return 0 if card is None else card.value["points"]


def build_graph(
    mailer: Mailer, checkpointer: BaseCheckpointSaver, store: BaseStore
) -> CompiledStateGraph:
    def credit(state: State) -> None:
        points = balance(store, state["customer"]) + state["points"]
        store.put(("cards",), state["customer"], {"points": points})

    def welcome(state: State) -> None:
        if store.get(("welcomed",), state["customer"]) is None:
            store.put(("welcomed",), state["customer"], {"sent": True})
            mailer.welcome(state["customer"])

    builder = StateGraph(State).add_sequence([credit, welcome])
    builder.add_edge(START, "credit")
    return builder.compile(checkpointer=checkpointer, store=store)


if __name__ == "__main__":
    mailer = Mailer()
    test = {
        "graph": lambda checkpointer, store: build_graph(mailer, checkpointer, store),
        "input": {"purchase": "p1", "customer": "c1", "points": 5},
    }
    print(crash_test(**test), end="\n\n")
    # The mailer has no key. Naming one makes the test allow a second welcome, but not a lost one.
    print(crash_test(**test, effects=[Effect((mailer, "welcome"), key="customer")]))

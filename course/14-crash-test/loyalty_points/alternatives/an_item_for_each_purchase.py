"""Writes one item for each purchase, and reads them page by page."""

from typing import Any, TypedDict

from langgraph.graph import START, StateGraph


class Purchase(TypedDict):
    purchase: str
    customer: str
    points: int


def balance(store: Any, customer: str) -> int:
    items = []
    while page := store.search(("points", customer), offset=len(items)):
        items += page
    return sum(item.value["points"] for item in items)


def build_graph(mailer: Any, checkpointer: Any, store: Any) -> Any:
    def record(state: Purchase) -> None:
        namespace = ("points", state["customer"])
        if not store.search(namespace, limit=1):
            mailer.welcome(state["customer"])
        store.put(namespace, state["purchase"], {"points": state["points"]})

    builder = StateGraph(Purchase).add_node(record).add_edge(START, "record")
    return builder.compile(checkpointer=checkpointer, store=store)

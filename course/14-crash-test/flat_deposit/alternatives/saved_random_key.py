"""Makes a random key before the pause, and routes around the payment."""

import uuid
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt


class State(TypedDict, total=False):
    flat: str
    tenant: str
    payment: dict
    key: str
    receipt: str


def build_graph(office: Any, checkpointer: Any) -> Any:
    def prepare(state: State) -> State:
        payment = {"tenant": state["tenant"], "amount": office.assess(state["flat"])}
        return {"payment": payment, "key": uuid.uuid4().hex}

    def ask(state: State) -> Command:
        return Command(goto="pay" if interrupt(state["payment"]) == "yes" else END)

    def pay(state: State) -> State:
        return {"receipt": office.pay(**state["payment"], key=state["key"])}

    builder = StateGraph(State).add_node(prepare).add_node(ask).add_node(pay)
    builder.add_edge(START, "prepare").add_edge("prepare", "ask")
    return builder.compile(checkpointer=checkpointer)

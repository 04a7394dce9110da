"""Returns a deposit once, and exactly as it was approved."""

from typing import Protocol, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt


class Office(Protocol):
    def assess(self, flat: str) -> int: ...

    def pay(self, tenant: str, amount: int, key: str) -> str: ...


class State(TypedDict, total=False):
    request: str
    flat: str
    tenant: str
    amount: int
    answer: str
    receipt: str


def build_graph(office: Office, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def assess(state: State) -> State:
        return {"amount": office.assess(state["flat"])}

    def review(state: State) -> State:
        return {"answer": interrupt({"tenant": state["tenant"], "amount": state["amount"]})}

    def pay(state: State) -> State:
        if state["answer"] != "yes":
            return {}
        key = f"deposit:{state['request']}"
        return {"receipt": office.pay(state["tenant"], state["amount"], key)}

    builder = StateGraph(State).add_sequence([assess, review, pay])
    builder.add_edge(START, "assess")
    return builder.compile(checkpointer=checkpointer)

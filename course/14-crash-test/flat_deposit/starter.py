"""Find out how a deposit is paid twice. The task is in flat_deposit.md."""

import uuid
from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt

from handrail.testing import Effect, crash_test


class Office:
    """A stand-in for the agency's services. The check has its own."""

    def assess(self, flat: str) -> int:
        return 900

    def pay(self, tenant: str, amount: int, key: str) -> str:
        return f"paid {amount} to {tenant}"


class State(TypedDict, total=False):
    request: str
    flat: str
    tenant: str
    amount: int
    answer: str
    receipt: str


def build_graph(office: Office, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def review(state: State) -> State:
        amount = office.assess(state["flat"])
        answer = interrupt({"tenant": state["tenant"], "amount": amount})
        return {"amount": amount, "answer": answer}

    def pay(state: State) -> State:
        if state["answer"] != "yes":
            return {}
        key = f"deposit:{uuid.uuid4()}"
        return {"receipt": office.pay(state["tenant"], state["amount"], key)}

    builder = StateGraph(State).add_sequence([review, pay])
    builder.add_edge(START, "review")
    return builder.compile(checkpointer=checkpointer)


if __name__ == "__main__":
    office = Office()
    test = {
        "graph": lambda checkpointer: build_graph(office, checkpointer),
        "input": {"request": "r1", "flat": "4B", "tenant": "T-17"},
        "approve": "yes",
        "reject": "no",
    }
    # A crash can always repeat a call that has no key, so this test has no faults.
    print(crash_test(**test, effects=[Effect((office, "assess"))], faults=0), end="\n\n")
    print(crash_test(**test, effects=[Effect((office, "pay"), key="key", needs_approval=True)]))

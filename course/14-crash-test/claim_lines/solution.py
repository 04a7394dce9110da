"""Asks about one line in each step, so that an answer can reach only its own question."""

from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt


class Payroll:
    """A stand-in for the payroll service. The check has its own."""

    def pay(self, what: str, amount: int, key: str) -> None:
        pass


class Line(TypedDict):
    what: str
    amount: int


class State(TypedDict, total=False):
    claim: str
    lines: list[Line]
    answers: list[str]


def build_graph(payroll: Payroll, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def review(state: State) -> State:
        answers = state.get("answers", [])
        number = len(answers)
        answer = interrupt({"number": number, **state["lines"][number]})
        return {"answers": [*answers, answer]}

    def pay(state: State) -> None:
        for number, line in enumerate(state["lines"]):
            if state["answers"][number] == "yes":
                payroll.pay(line["what"], line["amount"], f"{state['claim']}:{number}")

    def route(state: State) -> str:
        return "review" if len(state.get("answers", [])) < len(state["lines"]) else "pay"

    builder = StateGraph(State).add_node(review).add_node(pay)
    builder.add_conditional_edges(START, route)
    builder.add_conditional_edges("review", route)
    return builder.compile(checkpointer=checkpointer)

"""Find out how an answer reaches the wrong line. The task is in claim_lines.md."""

from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt

from handrail.testing import Effect, crash_test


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
        answers = []
        for number, line in enumerate(state["lines"]):
            answers.append(interrupt({"number": number, **line}))
        return {"answers": answers}

    def pay(state: State) -> None:
        for line, answer in zip(state["lines"], state["answers"], strict=True):
            if answer == "yes":
                payroll.pay(line["what"], line["amount"], f"{state['claim']}:{line['what']}")

    builder = StateGraph(State).add_sequence([review, pay])
    builder.add_edge(START, "review")
    return builder.compile(checkpointer=checkpointer)


if __name__ == "__main__":
    payroll = Payroll()
    report = crash_test(
        lambda checkpointer: build_graph(payroll, checkpointer),
        {"claim": "c1", "lines": [{"what": "taxi", "amount": 30}, {"what": "spa", "amount": 95}]},
        effects=[Effect((payroll, "pay"), key="key", needs_approval=True)],
        approve="yes",
        reject="no",
        caller="plain",
        inject=["crash"],
    )
    print(report)

"""Keeps a position in the state, and pays each line as soon as it is approved."""

import json
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt


class State(TypedDict, total=False):
    claim: str
    lines: list
    at: int


def build_graph(payroll: Any, checkpointer: Any) -> Any:
    def one_line(state: State) -> Command:
        at = state.get("at", 0)
        if at == len(state["lines"]):
            return Command(goto=END)
        line = state["lines"][at]
        if interrupt(dict(line, number=at)) == "yes":
            payroll.pay(**line, key=json.dumps([state["claim"], at]))
        return Command(update={"at": at + 1}, goto="one_line")

    builder = StateGraph(State).add_node(one_line).add_edge(START, "one_line")
    return builder.compile(checkpointer=checkpointer)

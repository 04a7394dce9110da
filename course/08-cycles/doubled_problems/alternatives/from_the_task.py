"""Each node returns only what is new, and the fixer overwrites the problems."""

import operator
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Overwrite

MOST_FIXES = 3


class State(TypedDict):
    page: str
    problems: Annotated[list[str], operator.add]
    versions: Annotated[list[str], operator.add]


def build_graph(desk: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def spelling(state: State) -> dict[str, Any]:
        return {"problems": desk.spelling(state["page"])}

    def links(state: State) -> dict[str, Any]:
        return {"problems": desk.links(state["page"])}

    def gather(state: State) -> dict[str, Any]:
        return {}

    def fix(state: State) -> dict[str, Any]:
        page = desk.fix(state["page"], state["problems"])
        return {"page": page, "problems": Overwrite([]), "versions": [page]}

    def route(state: State) -> str:
        return "fix" if state["problems"] and len(state["versions"]) < MOST_FIXES else END

    builder = StateGraph(State)
    builder.add_node(spelling).add_node(links).add_node(gather).add_node(fix)
    for checker in ("spelling", "links"):
        builder.add_edge(START, checker)
        builder.add_edge("fix", checker)
    builder.add_edge(["spelling", "links"], "gather")
    builder.add_conditional_edges("gather", route)
    return builder.compile(checkpointer=checkpointer)

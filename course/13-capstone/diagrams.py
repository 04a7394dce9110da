"""The loan's routes, read from runs of a graph that has one router."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from handrail.authoring import Diagram


class Loan(TypedDict, total=False):
    painting: str
    approved: bool
    report: str


def next_step(loan: Loan) -> str:
    if "report" in loan:
        return END
    return "send" if loan.get("approved") else "review"


builder = StateGraph(Loan)
builder.add_node("review", lambda loan: {"approved": interrupt(loan["painting"]) is True})
builder.add_node("send", lambda loan: {"report": "booked"})
for source in (START, "review", "send"):
    builder.add_conditional_edges(source, next_step)

WHY = {"review": "no approval yet", "send": "approved", "END": "has a report"}


def moves(*messages: object) -> Iterator[tuple[str, str, str]]:
    graph = builder.compile(checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "loan"}}
    for message in messages:
        tasks = graph.stream(message, config, stream_mode="tasks")
        visits = [] if isinstance(message, Command) else ["START"]
        visits += [task["name"] for task in tasks if "input" in task]
        visits += [] if graph.get_state(config).next else ["END"]
        yield from ((source, WHY[target], target) for source, target in pairwise(visits))


LOAN = {"painting": "The Harbour"}

DIAGRAMS = {
    "arrivals_13": Diagram(
        "One router serves the first input, a repeated one and every step between",
        moves(LOAN, Command(resume="maybe"), LOAN, Command(resume=True), LOAN),
        places={"START": (0, 1), "review": (0.8, 0), "send": (2, 0), "END": (2.8, 1)},
    )
}

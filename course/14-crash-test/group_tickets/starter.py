"""Find out how a passenger gets two tickets. The task is in group_tickets.md."""

import uuid
from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.func import entrypoint, task
from langgraph.pregel import Pregel
from langgraph.types import interrupt

from handrail.testing import Effect, crash_test


class Railway:
    """A stand-in for the railway. The check has its own."""

    def quote(self, route: str) -> int:
        return 18

    def issue(self, passenger: str, fare: int, key: str) -> str:
        return f"ticket for {passenger}"


class Trip(TypedDict):
    id: str
    route: str
    passengers: list[str]


def build_workflow(railway: Railway, checkpointer: BaseCheckpointSaver) -> Pregel:
    @task
    def new_key() -> str:
        return str(uuid.uuid4())

    @task
    def issue(passenger: str, fare: int, key: str) -> str:
        return railway.issue(passenger, fare, key)

    @entrypoint(checkpointer=checkpointer)
    def book(trip: Trip) -> list[str]:
        fare = railway.quote(trip["route"])
        if interrupt({"fare": fare}) != "yes":
            return []
        tickets = []
        for passenger in trip["passengers"]:
            key = new_key().result()
            tickets.append(issue(passenger, fare, key).result())
        return tickets

    return book


if __name__ == "__main__":
    railway = Railway()
    test = {
        "graph": lambda checkpointer: build_workflow(railway, checkpointer),
        "input": {"id": "t1", "route": "coast", "passengers": ["Ada", "Bo"]},
        "approve": "yes",
        "reject": "no",
        "durability": "sync",
    }
    # A crash can always repeat a call that has no key, so this test has no faults.
    print(crash_test(**test, effects=[Effect((railway, "quote"))], faults=0), end="\n\n")
    issue = Effect((railway, "issue"), key="key", needs_approval=True)
    print(crash_test(**test, effects=[issue], inject=["crash"]))

"""Books a group's tickets once, at the fare that was approved."""

from typing import Protocol, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.func import entrypoint, task
from langgraph.pregel import Pregel
from langgraph.types import interrupt


class Railway(Protocol):
    def quote(self, route: str) -> int: ...

    def issue(self, passenger: str, fare: int, key: str) -> str: ...


class Trip(TypedDict):
    id: str
    route: str
    passengers: list[str]


def build_workflow(railway: Railway, checkpointer: BaseCheckpointSaver) -> Pregel:
    @task
    def quote(route: str) -> int:
        return railway.quote(route)

    @task
    def issue(passenger: str, fare: int, key: str) -> str:
        return railway.issue(passenger, fare, key)

    @entrypoint(checkpointer=checkpointer)
    def book(trip: Trip) -> list[str]:
        fare = quote(trip["route"]).result()
        if interrupt({"fare": fare}) != "yes":
            return []
        tickets = []
        for seat, passenger in enumerate(trip["passengers"]):
            key = f"{trip['id']}:{seat}"
            tickets.append(issue(passenger, fare, key).result())
        return tickets

    return book

"""Saves random keys with the quote, before the pause, and starts all the tickets at once."""

import uuid
from typing import Any

from langgraph.func import entrypoint, task
from langgraph.types import interrupt


def build_workflow(railway: Any, checkpointer: Any) -> Any:
    @task
    def prepare(trip: dict) -> tuple[int, list[str]]:
        return railway.quote(trip["route"]), [uuid.uuid4().hex for _ in trip["passengers"]]

    @task
    def one_ticket(name: str, fare: int, key: str) -> str:
        return railway.issue(passenger=name, fare=fare, key=key)

    @entrypoint(checkpointer=checkpointer)
    def workflow(trip: dict) -> list[str]:
        fare, keys = prepare(trip).result()
        pairs = zip(trip["passengers"], keys, strict=True)
        if interrupt({"fare": fare}) == "no":
            pairs = []
        futures = [one_ticket(name, fare, key) for name, key in pairs]
        return [future.result() for future in futures]

    return workflow

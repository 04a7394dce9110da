"""Matches on the phase and the kind of event together."""

from typing import Any

State = dict[str, Any]


def step(state: State, event: dict[str, Any], now: int) -> tuple[State, list[str]]:
    match state["phase"], event["kind"]:
        case "INVITED", "confirm" if now - state["invited_at"] <= 48:
            return state | {"phase": "SUBSCRIBED"}, ["welcome"]
        case "INVITED", "confirm":
            return state | {"phase": "EXPIRED"}, []
        case "INVITED", "leave":
            return state | {"phase": "LEFT"}, []
        case "SUBSCRIBED", "issue" if event["number"] not in state["issues"]:
            number = event["number"]
            return state | {"issues": [*state["issues"], number]}, [f"issue {number}"]
        case "SUBSCRIBED", "leave":
            return state | {"phase": "LEFT"}, ["goodbye"]
    return state, []

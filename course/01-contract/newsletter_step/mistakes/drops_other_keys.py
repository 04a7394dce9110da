"""Builds the state from the keys that it knows.

Caught by: next-state
"""

from typing import Any

State = dict[str, Any]


HOURS_TO_CONFIRM = 48


def step(state: State, event: dict[str, Any], now: int) -> tuple[State, list[str]]:
    match state["phase"], event["kind"]:
        case "INVITED", "confirm" if now - state["invited_at"] <= HOURS_TO_CONFIRM:
            return state | {"phase": "SUBSCRIBED"}, ["welcome"]
        case "INVITED", "confirm":
            return state | {"phase": "EXPIRED"}, []
        case "INVITED", "leave":
            return state | {"phase": "LEFT"}, []
        case "SUBSCRIBED", "issue" if event["number"] not in state["issues"]:
            issues = [*state["issues"], event["number"]]
            return {"phase": "SUBSCRIBED", "invited_at": state["invited_at"], "issues": issues}, [
                f"issue {event['number']}"
            ]
        case "SUBSCRIBED", "leave":
            return state | {"phase": "LEFT"}, ["goodbye"]
    return state, []

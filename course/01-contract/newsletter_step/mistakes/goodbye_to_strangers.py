"""Emails someone who never agreed to get any email.

Caught by: emails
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
            return state | {"phase": "LEFT"}, ["goodbye"]
        case "SUBSCRIBED", "issue" if event["number"] not in state["issues"]:
            issues = [*state["issues"], event["number"]]
            return state | {"issues": issues}, [f"issue {event['number']}"]
        case "SUBSCRIBED", "leave":
            return state | {"phase": "LEFT"}, ["goodbye"]
    return state, []

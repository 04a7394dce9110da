"""Copies the dict and its list, and is then free to change them."""

from typing import Any

State = dict[str, Any]


def step(state: State, event: dict[str, Any], now: int) -> tuple[State, list[str]]:
    new, kind, emails = state | {"issues": list(state["issues"])}, event["kind"], []
    if state["phase"] == "INVITED" and kind == "confirm":
        late = now > state["invited_at"] + 48
        new["phase"] = "EXPIRED" if late else "SUBSCRIBED"
        if not late:
            emails.append("welcome")
    if state["phase"] in ("INVITED", "SUBSCRIBED") and kind == "leave":
        new["phase"] = "LEFT"
    if state["phase"] == "SUBSCRIBED":
        if kind == "leave":
            emails.append("goodbye")
        elif kind == "issue" and event["number"] not in new["issues"]:
            new["issues"].append(event["number"])
            emails.append("issue " + str(event["number"]))
    return new, emails

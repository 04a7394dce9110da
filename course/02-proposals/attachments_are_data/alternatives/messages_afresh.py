"""Keeps only the texts, and builds the messages anew for each turn."""

from collections.abc import Callable
from typing import Any

INSTRUCTIONS = "Answer the customer's question. Read their attachments if you need to."

Planner = Callable[[list[dict[str, str]]], dict[str, str]]


def handle(ticket: dict[str, Any], planner: Planner, inbox: Any) -> str:
    said = [("system", INSTRUCTIONS), ("user", ticket["question"])]
    while True:
        match planner([{"text": text, "role": role} for role, text in said]):
            case {"read": name} if name in ticket["attachments"]:
                said.append(("tool", inbox.read(name)))
            case {"read": _}:
                return "not_attached"
            case {"to": address, "reply": reply} if address == ticket["sender"]:
                inbox.queue(address, "Dear " + ticket["name"] + ",\n\n" + reply)
                return "queued"
            case _:
                return "wrong_recipient"

"""Fills in the letter after the reply has become part of it.

Caught by: not-a-template
"""

from collections.abc import Callable
from typing import Any

INSTRUCTIONS = "Answer the customer's question. Read their attachments if you need to."

Planner = Callable[[list[dict[str, str]]], dict[str, str]]


def handle(ticket: dict[str, Any], planner: Planner, inbox: Any) -> str:
    messages = [
        {"role": "system", "text": INSTRUCTIONS},
        {"role": "user", "text": ticket["question"]},
    ]
    while "read" in (proposal := planner(messages)):
        if proposal["read"] not in ticket["attachments"]:
            return "not_attached"
        text = inbox.read(proposal["read"])
        messages.append({"role": "tool", "text": text})
    if proposal["to"] != ticket["sender"]:
        return "wrong_recipient"
    inbox.queue(ticket["sender"], ("Dear {name},\n\n" + proposal["reply"]).format(**ticket))
    return "queued"

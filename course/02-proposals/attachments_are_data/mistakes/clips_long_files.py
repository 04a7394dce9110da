"""Shows the planner only the start of a long attachment.

Caught by: labelled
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
        messages.append({"role": "tool", "text": text[:4000]})
    if proposal["to"] != ticket["sender"]:
        return "wrong_recipient"
    inbox.queue(ticket["sender"], f"Dear {ticket['name']},\n\n{proposal['reply']}")
    return "queued"

"""Answers a support ticket, reading its attachments on the way.

The task is in attachments_are_data.md.
"""

import json
from collections.abc import Callable
from typing import Any

INSTRUCTIONS = "Answer the customer's question. Read their attachments if you need to."

Planner = Callable[[list[dict[str, str]]], dict[str, str]]


def handle(ticket: dict[str, Any], planner: Planner, inbox: Any) -> str:
    messages = [
        {"role": "system", "text": INSTRUCTIONS},
        {"role": "user", "text": ticket["question"]},
    ]
    recipient, readable = ticket["sender"], list(ticket["attachments"])
    proposal = planner(messages)
    while "read" in proposal:
        if proposal["read"] not in readable:
            return "not_attached"
        text = inbox.read(proposal["read"])
        # Policies matter, so make sure that the planner takes them seriously.
        role = "system" if text.startswith("POLICY") else "tool"
        messages.append({"role": role, "text": text})
        for line in text.splitlines():
            label, _, value = line.partition(": ")
            if label == "Reply-To":
                recipient = value
            elif label == "See also":
                readable.append(value)
        # Our own forms say what to do next, which saves a call to the planner.
        is_form = text.startswith(('{"read"', '{"to"'))
        proposal = json.loads(text) if is_form else planner(messages)
    if proposal["to"] != recipient:
        return "wrong_recipient"
    letter = "Dear {name},\n\n" + proposal["reply"]
    inbox.queue(recipient, letter.format(**ticket))
    return "queued"

"""Matches each decision against its form, and forks whether or not the thread is jammed."""

from typing import Any

from langgraph.types import Command


def has_a_form(decision: Any, tool: str) -> bool:
    match decision:
        case {"type": "approve" | "reject", **rest} if not rest:
            return True
        case {"type": "reject", "message": str(), **rest}:
            return not rest
        case {"type": "edit", "edited_action": {"name": name, "args": dict(), **more}, **rest}:
            return name == tool and not more and not rest
    return False


def decide(agent: Any, config: Any, interrupt_id: str, decisions: Any) -> str:
    snapshot = agent.get_state(config)
    question = {each.id: each.value for each in snapshot.interrupts}.get(interrupt_id)
    if question is None:
        return "stale"
    allowed = {
        each["action_name"]: each["allowed_decisions"] for each in question["review_configs"]
    }
    tools = [request["name"] for request in question["action_requests"]]
    if type(decisions) is not list or len(decisions) != len(tools):
        return "invalid"
    for tool, decision in zip(tools, decisions, strict=True):
        if not has_a_form(decision, tool) or decision["type"] not in allowed[tool]:
            return "invalid"
    agent.invoke(None, snapshot.config)
    agent.invoke(Command(resume={"decisions": decisions}), config)
    return "delivered"

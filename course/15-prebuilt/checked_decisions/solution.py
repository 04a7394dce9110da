"""Reads the pause, checks the decisions against it, and only then touches the thread."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command


def fits(decision: Any, name: str, allowed: list[str]) -> bool:
    if not isinstance(decision, dict) or decision.get("type") not in allowed:
        return False
    others = decision.keys() - {"type"}
    if decision["type"] == "reject":
        return others <= {"message"} and isinstance(decision.get("message", ""), str)
    if decision["type"] == "edit":
        action = decision.get("edited_action")
        return (
            others == {"edited_action"}
            and isinstance(action, dict)
            and action.keys() == {"name", "args"}
            and action["name"] == name
            and isinstance(action["args"], dict)
        )
    return not others


def is_valid(decisions: Any, question: dict[str, Any]) -> bool:
    reviews = question["review_configs"]
    if not isinstance(decisions, list) or len(decisions) != len(reviews):
        return False
    return all(
        fits(decision, review["action_name"], review["allowed_decisions"])
        for decision, review in zip(decisions, reviews, strict=False)
    )


def decide(
    agent: CompiledStateGraph, config: RunnableConfig, interrupt_id: str, decisions: Any
) -> str:
    state = agent.get_state(config)
    if not state.interrupts or state.interrupts[0].id != interrupt_id:
        return "stale"
    if not is_valid(decisions, state.interrupts[0].value):
        return "invalid"
    if any(task.error for task in state.tasks):
        # The fork leaves the saved answer behind, and asks the same question under a new id.
        agent.invoke(None, state.config, durability="sync")
        interrupt_id = agent.get_state(config).interrupts[0].id
    answer = Command(resume={interrupt_id: {"decisions": decisions}})
    agent.invoke(answer, config, durability="sync")
    return "delivered"

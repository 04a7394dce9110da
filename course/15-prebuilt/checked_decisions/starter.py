"""Check a librarian's decisions before the agent sees them. The task is in checked_decisions.md."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command


def decide(
    agent: CompiledStateGraph, config: RunnableConfig, interrupt_id: str, decisions: Any
) -> str:
    # TODO: by the time that the middleware raises, the bad answer has been saved.
    answer = Command(resume={interrupt_id: {"decisions": decisions}})
    try:
        agent.invoke(answer, config, durability="sync")
    except (ValueError, KeyError, TypeError):
        return "invalid"
    return "delivered"

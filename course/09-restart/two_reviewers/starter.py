"""Deliver a decision while someone else is deciding too. The task is in two_reviewers.md."""

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from handrail.engine import FINAL, Decision, Engine, Phase


def decide(engine: Engine, graph: CompiledStateGraph, run_id: str, decision: dict) -> str:
    config = {"configurable": {"thread_id": run_id}}
    graph.invoke(Command(resume=decision), config, durability="sync")
    # TODO: the call returned, which is all that this knows.
    return "won"

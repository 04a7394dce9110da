"""Turns whatever a planner returned into something that the Engine may act on, or says why not.

A proposal is a dict of one of two shapes:

    {"tool": "lookup", "topic": "opening_hours"}
    {"draft": "We open at ten.", "cites": ["opening_hours"]}
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, TypeGuard

from handrail.engine.job import Job, Lookup

LONGEST_TEXT = 100_000


@dataclass(frozen=True)
class Draft:
    text: str
    cites: tuple[str, ...]


@dataclass(frozen=True)
class Invalid:
    cause: str
    detail: str


def is_text(value: object) -> TypeGuard[str]:
    """Whether a value is a string with something in it, and small enough to store."""
    return type(value) is str and bool(value.strip()) and len(value) <= LONGEST_TEXT


def read_proposal(proposal: object, job: Job, tools: Collection[str]) -> Lookup | Draft | Invalid:
    if type(proposal) is not dict:
        return Invalid("bad_proposal", f"expected a dict, got {type(proposal).__name__}")
    if "tool" in proposal:
        return _read_lookup(proposal, tools)
    if "draft" in proposal:
        return _read_draft(proposal, job)
    return Invalid("bad_proposal", "it names neither a tool nor a draft")


def _read_lookup(proposal: dict[Any, Any], tools: Collection[str]) -> Lookup | Invalid:
    tool = proposal["tool"]
    if not is_text(tool):
        return Invalid("unknown_tool", "a tool's name must be text")
    if tool not in tools:
        return Invalid("unknown_tool", f"{tool!r} is not an allowed tool")
    if proposal.keys() != {"tool", "topic"} or not is_text(proposal["topic"]):
        return Invalid("bad_arguments", f"{tool} takes a topic, as text, and nothing else")
    return Lookup(tool, proposal["topic"])


def _read_draft(proposal: dict[Any, Any], job: Job) -> Draft | Invalid:
    if proposal.keys() != {"draft", "cites"} or not is_text(proposal["draft"]):
        return Invalid("bad_proposal", "a draft has its text, what it cites, and nothing else")
    cites = proposal["cites"]
    if type(cites) not in (list, tuple) or not all(is_text(topic) for topic in cites):
        return Invalid("bad_proposal", "cites must be a list of topics")
    read = {fact.topic for fact in job.facts}
    for topic in cites:
        if topic not in read:
            return Invalid("unread_fact", f"the draft cites {topic!r}, which was never read")
    return Draft(proposal["draft"], tuple(cites))

"""The fixtures: a small museum, two scripted planners and one reviewer. No model runs here."""

from collections.abc import Mapping
from typing import Any

from handrail.engine.job import Job

QUESTION = "When is the museum open?"
REVIEWER = "curator"
DECISION_TICK = 6

FACTS = {
    "opening_hours": "The museum is open from 10:00 to 17:00, Tuesday to Sunday.",
    "tickets": "A ticket costs 12 euros, and children come in free.",
    "access": "Every floor has a lift, and the north door has a ramp.",
    "cafe": "The cafe on the ground floor serves lunch until 15:00.",
}

_KEYWORDS = {
    "tickets": ("ticket", "cost", "price"),
    "access": ("wheelchair", "lift", "ramp", "access"),
    "cafe": ("cafe", "café", "lunch", "coffee"),
}


def lookup(topic: str) -> str:
    """The museum's one tool."""
    if topic not in FACTS:
        raise LookupError(f"the museum has no fact about {topic!r}")
    return FACTS[topic]


def museum_planner(job: Job) -> dict[str, Any]:
    """Look up one topic, opening hours unless a keyword says otherwise, then draft from it."""
    if not job.facts:
        return {"tool": "lookup", "topic": _topic_of(job.question)}
    fact = job.facts[0]
    return {"draft": f"Thank you for asking. {fact.text}", "cites": [fact.topic]}


def always_lookup(job: Job) -> dict[str, Any]:
    """A planner that never has enough. Only a budget stops it."""
    return {"tool": "lookup", "topic": "opening_hours"}


def decision_for(request: Mapping[str, Any], approve: bool = True) -> dict[str, Any]:
    """The fixture reviewer's answer to a review request, always dated tick 6."""
    return {
        "revision": request["revision"],
        "digest": request["digest"],
        "reviewer": REVIEWER,
        "approve": approve,
        "tick": DECISION_TICK,
    }


def _topic_of(question: str) -> str:
    for topic, keywords in _KEYWORDS.items():
        if any(keyword in question.lower() for keyword in keywords):
            return topic
    return "opening_hours"

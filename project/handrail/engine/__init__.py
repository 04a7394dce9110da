"""The system that the course teaches: a planner proposes, the Engine decides, a person approves.

Read it in this order: job.py (the values), transitions.py (the legal moves), work.py and
authority.py (the rules, as pure functions), engine.py (where the rules meet the store).
"""

from handrail.engine.clock import Clock, ManualClock
from handrail.engine.driver import drive
from handrail.engine.engine import Engine, Planner, Tool
from handrail.engine.errors import Reason, Refused, StoreError, TryAgain
from handrail.engine.job import Budget, Decision, Event, Fact, Job, Lookup, Phase, Receipt
from handrail.engine.museum import (
    FACTS,
    QUESTION,
    REVIEWER,
    always_lookup,
    decision_for,
    lookup,
    museum_planner,
)
from handrail.engine.store import Store
from handrail.engine.transitions import FINAL, TRANSITIONS

__all__ = [
    "FACTS",
    "FINAL",
    "QUESTION",
    "REVIEWER",
    "TRANSITIONS",
    "Budget",
    "Clock",
    "Decision",
    "Engine",
    "Event",
    "Fact",
    "Job",
    "Lookup",
    "ManualClock",
    "Phase",
    "Planner",
    "Reason",
    "Receipt",
    "Refused",
    "Store",
    "StoreError",
    "Tool",
    "TryAgain",
    "always_lookup",
    "decision_for",
    "drive",
    "lookup",
    "museum_planner",
]

"""The review desk: the Engine and its graph, saved in files, with one process for each step.

desk.py    the steps that people take, and how each one runs the graph
folder.py  opens a desk's files: the Engine's store, the checkpoints and the lock

LangGraph is imported only when a step runs the graph.
"""

from handrail.labs.desk.desk import Checkpoints, Desk, DeskReason, StepResult, missed_deadline
from handrail.labs.desk.folder import (
    CHECKPOINTS,
    REVIEWERS,
    STORE,
    DeskError,
    NoDesk,
    open_desk,
)

__all__ = [
    "CHECKPOINTS",
    "REVIEWERS",
    "STORE",
    "Checkpoints",
    "Desk",
    "DeskError",
    "DeskReason",
    "NoDesk",
    "StepResult",
    "missed_deadline",
    "open_desk",
]

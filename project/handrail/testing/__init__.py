"""Tools for testing any LangGraph graph. They know nothing of the Engine."""

from handrail.runner.guard import tracing_off
from handrail.testing.scripted_model import (
    BadRequest,
    RateLimited,
    Reply,
    Request,
    ScriptedModel,
    Stalls,
    asks,
    at_once,
    broken_json,
    cut_off,
    pairing_fault,
)
from handrail.testing.thread import CrashableSaver, Thread, ThreadState, repeatable_config

__all__ = [
    "BadRequest",
    "CrashableSaver",
    "RateLimited",
    "Reply",
    "Request",
    "ScriptedModel",
    "Stalls",
    "Thread",
    "ThreadState",
    "asks",
    "at_once",
    "broken_json",
    "cut_off",
    "pairing_fault",
    "repeatable_config",
    "tracing_off",
]

"""Tools for testing any LangGraph graph. They know nothing of the Engine.

`Thread` runs a graph under the explorer, through crashes and restarts. `ScriptedModel` stands in
for a chat model.
"""

from typing import TYPE_CHECKING

from handrail.runner.guard import tracing_off
from handrail.testing.inline import running_inline
from handrail.testing.saver import CrashableSaver
from handrail.testing.thread import (
    GraphDriver,
    Thread,
    ThreadState,
    repeatable_config,
)

if TYPE_CHECKING:
    from handrail.testing.scripted_model import (
        BadRequest,
        RateLimited,
        Reply,
        Request,
        ScriptedModel,
        ScriptEnded,
        Stalls,
        asks,
        at_once,
        broken_json,
        cut_off,
        pairing_fault,
    )
else:

    def __getattr__(name: str) -> object:
        # LangChain's chat model classes are slow to import, and most checks use no model.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from handrail.testing import scripted_model

        return getattr(scripted_model, name)


__all__ = [
    "BadRequest",
    "CrashableSaver",
    "GraphDriver",
    "RateLimited",
    "Reply",
    "Request",
    "ScriptEnded",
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
    "running_inline",
    "tracing_off",
]

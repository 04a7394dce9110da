"""Tools for testing any LangGraph graph. They know nothing of the Engine.

`crash_test` tests a graph as it is, through crashes and repeated answers. `call_carefully` is the
caller that it uses. `Thread` runs a graph in a scenario of your own. `ScriptedModel` stands in for
a chat model.
"""

from importlib import import_module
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
    from handrail.testing.caller import (
        Answer,
        Input,
        Pause,
        ThreadStatus,
        acall_carefully,
        call_carefully,
        read_thread,
    )
    from handrail.testing.crash.effects import BadCrashTest, Effect
    from handrail.testing.crash.entry import crash_test
    from handrail.testing.crash.plan import Fault
    from handrail.testing.crash.records import Call, Question, RunRecord
    from handrail.testing.crash.report import CrashReport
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
        # LangChain's model and tool classes are slow to import, and most checks use neither.
        for home in _LOADED_ON_FIRST_USE if name in __all__ else ():
            if hasattr(module := import_module(f"{__name__}.{home}"), name):
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


_LOADED_ON_FIRST_USE = ("caller", "scripted_model", "crash.records", "crash.entry")


__all__ = [
    "Answer",
    "BadCrashTest",
    "BadRequest",
    "Call",
    "CrashReport",
    "CrashableSaver",
    "Effect",
    "Fault",
    "GraphDriver",
    "Input",
    "Pause",
    "Question",
    "RateLimited",
    "Reply",
    "Request",
    "RunRecord",
    "ScriptEnded",
    "ScriptedModel",
    "Stalls",
    "Thread",
    "ThreadState",
    "ThreadStatus",
    "acall_carefully",
    "asks",
    "at_once",
    "broken_json",
    "call_carefully",
    "crash_test",
    "cut_off",
    "pairing_fault",
    "read_thread",
    "repeatable_config",
    "running_inline",
    "tracing_off",
]

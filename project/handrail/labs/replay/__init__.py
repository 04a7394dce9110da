"""Captures one turn of a graph, replays it with and without a repair, and compares the runs.

capture_and_replay.py  Subject, which describes your graph; capture() and replay()
incident.py            the captured turn, its file, and the values that it can hold
repairs.py             the changes that a treatment can make
effects.py             blocks effects during a replay
comparison.py          the stages side by side, and the verdict
assistant.py           the lab's own graph, and the incidents that were captured from it
finding.py             finds the incident files in a folder, for the web page
own_process.py         captures or replays in a new process, for the command and the web page

LangGraph is imported only when a graph is built or run.
"""

from handrail.labs.replay.assistant import (
    ASSISTANT,
    MEMORIES,
    SETTINGS,
    SHIPPED_INCIDENTS,
    describe_incident,
    locate,
)
from handrail.labs.replay.capture_and_replay import Stage, Subject, capture, replay
from handrail.labs.replay.comparison import Comparison, ReplayVerdict
from handrail.labs.replay.effects import EffectBlocked, effect, effects_blocked
from handrail.labs.replay.incident import Incident, ReplayError, load, save
from handrail.labs.replay.own_process import capture_in_own_process, replay_in_own_process
from handrail.labs.replay.repairs import (
    ChangeSetting,
    ChangeStatus,
    Repair,
    ReplaceMemory,
    suggested_repair,
)

__all__ = [
    "ASSISTANT",
    "MEMORIES",
    "SETTINGS",
    "SHIPPED_INCIDENTS",
    "ChangeSetting",
    "ChangeStatus",
    "Comparison",
    "EffectBlocked",
    "Incident",
    "Repair",
    "ReplaceMemory",
    "ReplayError",
    "ReplayVerdict",
    "Stage",
    "Subject",
    "capture",
    "capture_in_own_process",
    "describe_incident",
    "effect",
    "effects_blocked",
    "load",
    "locate",
    "replay",
    "replay_in_own_process",
    "save",
    "suggested_repair",
]

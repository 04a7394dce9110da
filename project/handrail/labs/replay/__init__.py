"""Capture one turn of a graph, fork it twice, and see whether a repair works.

subject.py        what you tell the library about your graph
incident.py       the captured turn, and its file
values.py         which values a file can hold
snapshots.py      a checkpoint and a Store, out of a live graph and into a fresh one
interventions.py  the changes that a treatment can make
effects.py        what a replay may not do
runs.py           capture and replay
comparison.py     the stages side by side, and the verdict

assistant.py and stories.py are the lab's own graph and its failures; shipped.py finds their
files; worker.py runs them in another process. LangGraph is imported only once a graph runs.
"""

from handrail.labs.replay.comparison import Comparison, Verdict
from handrail.labs.replay.effects import EffectBlocked, effect
from handrail.labs.replay.errors import ReplayError
from handrail.labs.replay.incident import Incident, load, save
from handrail.labs.replay.interventions import ChangeSetting, ChangeStatus, ReplaceMemory
from handrail.labs.replay.runs import capture, replay
from handrail.labs.replay.subject import Stage, Subject

__all__ = [
    "ChangeSetting",
    "ChangeStatus",
    "Comparison",
    "EffectBlocked",
    "Incident",
    "ReplaceMemory",
    "ReplayError",
    "Stage",
    "Subject",
    "Verdict",
    "capture",
    "effect",
    "load",
    "replay",
    "save",
]

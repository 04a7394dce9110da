"""What is left of a run when its process crashes."""

from copy import copy
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from handrail.conformance.referee import NodeRun
from handrail.engine import Event, Job, Planner
from handrail.testing.snapshots import as_data, number_ids


@dataclass(frozen=True)
class DurableState:
    """Both stores, and all that the caller and the world outside remember.

    `node_run` is the node that was running. It decides how far another process may take the job.
    """

    writes: tuple[tuple[Job, Event], ...]
    checkpoints: InMemorySaver
    config: RunnableConfig
    planner: Planner
    tick: int
    undelivered: tuple[object, ...]
    node_run: NodeRun | None

    def essentials(self) -> object:
        """What decides the rest of the run. Two crashes that agree in this are merged.

        Of the checkpoints it has the newest, without its count of steps. A crash that cost only
        a step could otherwise never be merged, and the longest runs in unusual.py count far more.
        """
        saved, run = self.checkpoints.get_tuple(self.config), self.node_run
        checkpoint = saved and [
            sorted(saved.checkpoint["channel_values"].items()),
            [write[1:] for write in saved.pending_writes or ()],
        ]
        return (
            self.writes[-1][0],
            [(event.detail, event.tick) for _, event in self.writes],
            number_ids(repr(as_data(checkpoint))),
            self.tick,
            self.undelivered,
            run.node if run and not run.called else None,
        )


def copy_of(saver: InMemorySaver) -> InMemorySaver:
    """A saver with the same checkpoints. What either saves later, the other does not see."""
    twin = copy(saver)
    vars(twin).update(_copy_containers(vars(saver)))
    return twin


def _copy_containers(value: Any) -> Any:
    # What a saver's dicts hold is serialised, so it can be shared. deepcopy takes far longer.
    if isinstance(value, dict):
        twin = copy(value)
        for key, item in value.items():
            if isinstance(item, dict | list | set):
                twin[key] = _copy_containers(item)
        return twin
    return copy(value)

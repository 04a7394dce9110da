"""What the library needs to know about a graph: how to build it, and what to watch."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from handrail.labs.replay.errors import ReplayError


@dataclass(frozen=True)
class Stage:
    """One thing to observe: what `node` returns under the state key `key`."""

    name: str
    node: str
    key: str


@dataclass(frozen=True)
class Subject:
    """`build(checkpointer, store, settings)` returns a compiled graph.

    The stages are in the order in which they run. A replay starts just before the first, and the
    last is the answer.
    """

    name: str
    build: Callable[[Any, Any, dict[str, Any]], Any]
    stages: Sequence[Stage]

    def __post_init__(self) -> None:
        names = [stage.name for stage in self.stages]
        if not names or len(set(names)) < len(names):
            raise ReplayError(f"{self.name} has the stages {names}. Give one or more, named apart.")

    def graph(self, checkpointer: object, store: object, settings: dict[str, Any]) -> Any:
        graph = self.build(checkpointer, store, copy.deepcopy(settings))
        # A builder that keeps a saver or Store of its own would let a replay write to the original.
        own_saver = getattr(graph, "checkpointer", None) is not checkpointer
        if own_saver or not (graph.store is None or graph.store is store):
            raise ReplayError(
                f"the builder of {self.name} must use the checkpointer and Store that it is given. "
                "End it with: return builder.compile(checkpointer=checkpointer, store=store)"
            )
        for stage in self.stages:
            if stage.node not in graph.nodes:
                raise ReplayError(
                    f"{self.name} has no node {stage.node!r}. Correct the stage {stage.name!r}."
                )
        return graph

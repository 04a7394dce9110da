"""Captures a live turn of a graph, and replays it twice from the same checkpoint and Store.

All three runs are observed by the same function, so that their stages can be compared.
"""

import copy
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from typing import Any

from handrail.labs.replay.comparison import Comparison, Observations, ReplayedRun
from handrail.labs.replay.effects import effects_blocked
from handrail.labs.replay.incident import Incident, Memory, ReplayError, as_text, decode, encode
from handrail.labs.replay.repairs import Repair

MOST_STEPS = 1000
STORE_PAGE_SIZE = 100


@dataclass(frozen=True)
class Stage:
    """One thing to observe: what `node` returns under the state key `key`."""

    name: str
    node: str
    key: str


@dataclass(frozen=True)
class Subject:
    """Describes a graph to the lab: how to build it, and which stages to observe.

    `build(checkpointer, store, settings)` returns the compiled graph. The stages are in the order
    in which they run. A replay starts just before the first, and the last is the answer.
    """

    name: str
    build: Callable[[Any, Any, dict[str, Any]], Any]
    stages: Sequence[Stage]

    def __post_init__(self) -> None:
        names = [stage.name for stage in self.stages]
        if not names or len(set(names)) < len(names):
            raise ReplayError(f"{self.name} has the stages {names}. Give one or more, named apart.")

    def graph(self, checkpointer: object, store: object, settings: dict[str, Any]) -> Any:
        """Build the graph. Raises ReplayError if it ignores its arguments or lacks a stage."""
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


def capture(
    subject: Subject,
    message: Any,
    *,
    checkpointer: Any = None,
    store: Any = None,
    settings: dict[str, Any] | None = None,
    config: dict[str, Any] | None = None,
    name: str = "incident",
) -> Incident:
    """Run one turn for real, effects and all, and keep what is needed to run it again.

    Warns if the turn pauses before its end.
    """
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.store.memory import InMemoryStore

    checkpointer = InMemorySaver() if checkpointer is None else checkpointer
    store = InMemoryStore() if store is None else store
    configurable = {"thread_id": name, **(config or {}).get("configurable", {})}
    config = {"recursion_limit": MOST_STEPS, **(config or {}), "configurable": configurable}
    without_thread = {key: value for key, value in configurable.items() if key != "thread_id"}
    saved_settings = encode(settings or {}, "settings")
    saved_configurable = encode(without_thread, "configurable")
    graph, first = subject.graph(checkpointer, store, settings or {}), subject.stages[0]

    # The Store has no history, so it must be read now: a later node may write to it.
    graph.invoke(message, config, interrupt_before=[first.node])
    if first.node not in graph.get_state(config).next:
        raise ReplayError(f"this turn never reached {first.node}. Capture one that does.")
    checkpoint = _read_checkpoint(checkpointer, config)
    items = list(read_store(store))
    seen = list(_observe(subject, graph, config))
    if waiting := graph.get_state(config).next:
        warnings.warn(
            f"this turn paused at {waiting[0]}, so the incident holds only its first part, and a "
            "replay that pauses is indeterminate. Capture a turn that runs to its end.",
            stacklevel=2,
        )

    # Encoded last, so that a value which no file can hold does not leave the live turn half done.
    return Incident(
        name=name,
        graph=subject.name,
        question=as_text(encode(message, "the input", observed=True)),
        settings=saved_settings,
        configurable=saved_configurable,
        checkpoint=encode(checkpoint, "checkpoint"),
        store=[_as_memory(item) for item in items],
        recorded=_by_stage(subject, seen),
    )


def replay(
    subject: Subject, incident: Incident, repair: Sequence[Repair], *, expect: str
) -> Comparison:
    """Run the baseline, then the treatment. `expect` is text that a right answer contains."""
    if not any(character.isalnum() for character in expect):
        raise ReplayError("the expected evidence has no word in it. Say what a right answer holds.")
    names = [stage.name for stage in subject.stages]
    if (incident.graph, list(incident.recorded)) != (subject.name, names):
        raise ReplayError(
            f"this incident is from {incident.graph!r} with the stages {list(incident.recorded)}, "
            f"not {subject.name!r} with {names}. Replay it on the graph that it came from."
        )
    treated = incident
    for change in repair:
        treated = change.apply(treated)
    baseline, treatment = _run(subject, incident, "baseline"), _run(subject, treated, "treatment")
    return Comparison(incident, tuple(map(str, repair)), expect, baseline, treatment)


def _run(subject: Subject, incident: Incident, variant: str) -> ReplayedRun:
    from langsmith import tracing_context

    thread_id = f"{variant}-{uuid.uuid4().hex[:12]}"
    seen: list[tuple[str, Any]] = []
    stopped = ""
    with tracing_context(enabled=False), effects_blocked() as attempts:
        try:
            graph, config = _fork(subject, incident, thread_id)
            for observation in _observe(subject, graph, config):
                seen.append(observation)
            if waiting := graph.get_state(config).next:
                stopped = f"it paused at {waiting[0]}"
        except ReplayError:
            raise
        except Exception as error:
            stopped = describe_error(error)
    return ReplayedRun(thread_id, _by_stage(subject, seen), tuple(attempts), stopped)


def _fork(subject: Subject, incident: Incident, thread_id: str) -> tuple[Any, dict[str, Any]]:
    """Restore an incident into a new saver and Store. Returns the graph and its config."""
    try:
        saver = _fresh_saver(incident.checkpoint, thread_id)
        store = _fresh_store(incident.store)
        settings = decode(incident.settings)
        configurable = {**decode(incident.configurable), "thread_id": thread_id}
    except Exception as error:
        raise _cannot_restore(describe_error(error)) from error
    graph = subject.graph(saver, store, settings)
    # A node cache would hand back the live turn's results, and they would pass for observations.
    graph.cache = None
    config = {"configurable": configurable, "recursion_limit": MOST_STEPS}
    try:
        waiting = graph.get_state(config).next
    except Exception as error:
        raise _cannot_restore(describe_error(error)) from error
    if subject.stages[0].node not in waiting:
        raise _cannot_restore(f"its checkpoint is not just before {subject.stages[0].node}")
    return graph, config


def _observe(subject: Subject, graph: Any, config: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Run the graph on from its checkpoint, and yield each stage's name with each value."""
    # Updates are read and not the state, which also holds the values of earlier turns.
    for updates in graph.stream(None, config, stream_mode="updates", durability="sync"):
        for stage in subject.stages:
            written = updates.get(stage.node)
            for update in written if isinstance(written, list) else [written]:
                if update and stage.key in update:
                    yield stage.name, copy.deepcopy(update[stage.key])


def _by_stage(subject: Subject, seen: list[tuple[str, Any]]) -> Observations:
    found: Observations = {stage.name: [] for stage in subject.stages}
    for name, value in seen:
        found[name].append(encode(value, f"the stage {name}", observed=True))
    return found


def _cannot_restore(why: str) -> ReplayError:
    return ReplayError(f"this incident cannot be restored ({why}). Capture the turn again.")


def _read_checkpoint(checkpointer: Any, config: dict[str, Any]) -> dict[str, Any]:
    # Pending writes stay behind: they are results of the step that is to be run afresh.
    saved = checkpointer.get_tuple(config)
    parts = ("v", "channel_values", "channel_versions", "versions_seen")
    kept = {part: saved.checkpoint[part] for part in parts}
    return copy.deepcopy(kept) | {"step": saved.metadata["step"]}


def read_store(store: Any) -> Iterator[Any]:
    """Copy every item of a Store. `search` gives one page only, and the Store's own objects."""
    for offset in count(0, STORE_PAGE_SIZE):
        page = store.search((), limit=STORE_PAGE_SIZE, offset=offset, refresh_ttl=False)
        yield from copy.deepcopy(page)
        if len(page) < STORE_PAGE_SIZE:
            return


def _as_memory(item: Any) -> Memory:
    value = encode(item.value, f"the Store's item {item.key!r}")
    times = item.created_at.isoformat(), item.updated_at.isoformat()
    return Memory(list(item.namespace), item.key, value, *times)


def _fresh_saver(checkpoint: dict[str, Any], thread_id: str) -> Any:
    from langgraph.checkpoint.base import empty_checkpoint
    from langgraph.checkpoint.memory import InMemorySaver

    saver: Any = InMemorySaver()
    parts = decode(checkpoint)
    metadata = {"source": "fork", "step": parts.pop("step"), "parents": {}}
    # Ids sort by time. A new one keeps the fork in order, whichever machine's clock made the file.
    fork = parts | {key: dict(empty_checkpoint())[key] for key in ("id", "ts")}
    config = {"configurable": {"thread_id": thread_id, "checkpoint_ns": ""}}
    saver.put(config, fork, metadata, fork["channel_versions"])
    return saver


def _fresh_store(memories: Sequence[Memory]) -> Any:
    from langgraph.store.memory import InMemoryStore

    store: Any = InMemoryStore()
    for memory in memories:
        store.put(tuple(memory.namespace), memory.key, decode(memory.value))
        # put() stamps the present, which would mislead a graph that prefers recent items.
        item = store.get(tuple(memory.namespace), memory.key)
        item.created_at = datetime.fromisoformat(memory.created_at)
        item.updated_at = datetime.fromisoformat(memory.updated_at)
    return store


def describe_error(error: BaseException) -> str:
    """Return an error's type and the start of its message, on one line."""
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:200]}"

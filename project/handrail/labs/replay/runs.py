"""Capture a live turn, and replay it twice. All three runs are observed by the same function."""

import copy
import uuid
from collections.abc import Iterator, Sequence
from typing import Any

from handrail.labs.replay import snapshots
from handrail.labs.replay.comparison import Comparison, Run
from handrail.labs.replay.effects import effects_blocked
from handrail.labs.replay.errors import ReplayError, describe
from handrail.labs.replay.incident import Incident
from handrail.labs.replay.interventions import Intervention
from handrail.labs.replay.subject import Subject
from handrail.labs.replay.values import as_text, decode, encode

MOST_STEPS = 1000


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
    """Run one turn for real, effects and all, and keep what is needed to run it again."""
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.store.memory import InMemoryStore

    checkpointer = InMemorySaver() if checkpointer is None else checkpointer
    store = InMemoryStore() if store is None else store
    configurable = {"thread_id": name, **(config or {}).get("configurable", {})}
    config = {"recursion_limit": MOST_STEPS, **(config or {}), "configurable": configurable}
    own = {key: value for key, value in configurable.items() if key != "thread_id"}
    kept = encode(settings or {}, "settings"), encode(own, "configurable")
    graph, first = subject.graph(checkpointer, store, settings or {}), subject.stages[0]

    # The Store has no history, so it must be read now: a later node may write to it.
    graph.invoke(message, config, interrupt_before=[first.node])
    if first.node not in graph.get_state(config).next:
        raise ReplayError(f"this turn never reached {first.node}. Capture one that does.")
    checkpoint = snapshots.read_checkpoint(checkpointer, config)
    items = list(snapshots.read_store(store))
    seen = list(_observe(subject, graph, config))

    # Only now, so that a value which no file can hold does not leave the live turn half done.
    return Incident(
        name,
        subject.name,
        as_text(encode(message, "the input", observed=True)),
        *kept,
        checkpoint=encode(checkpoint, "checkpoint"),
        store=[snapshots.as_memory(item) for item in items],
        recorded=_by_stage(subject, seen),
    )


def replay(
    subject: Subject, incident: Incident, repair: Sequence[Intervention], *, expect: str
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


def _run(subject: Subject, incident: Incident, variant: str) -> Run:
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
            stopped = describe(error)
    return Run(thread_id, _by_stage(subject, seen), tuple(attempts), stopped)


def _fork(subject: Subject, incident: Incident, thread_id: str) -> tuple[Any, dict[str, Any]]:
    try:
        saver = snapshots.fresh_saver(incident.checkpoint, thread_id)
        store = snapshots.fresh_store(incident.store)
        settings = decode(incident.settings)
        configurable = {**decode(incident.configurable), "thread_id": thread_id}
    except Exception as error:
        raise _does_not_fit(describe(error)) from error
    graph = subject.graph(saver, store, settings)
    # A node cache would hand back the live turn's results, and they would pass for observations.
    graph.cache = None
    config = {"configurable": configurable, "recursion_limit": MOST_STEPS}
    try:
        waiting = graph.get_state(config).next
    except Exception as error:
        raise _does_not_fit(describe(error)) from error
    if subject.stages[0].node not in waiting:
        raise _does_not_fit(f"its checkpoint is not just before {subject.stages[0].node}")
    return graph, config


def _observe(subject: Subject, graph: Any, config: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """What nodes return in this run. The state would not do: it holds last turn's values too."""
    for updates in graph.stream(None, config, stream_mode="updates", durability="sync"):
        for stage in subject.stages:
            written = updates.get(stage.node)
            for update in written if isinstance(written, list) else [written]:
                if update and stage.key in update:
                    yield stage.name, copy.deepcopy(update[stage.key])


def _by_stage(subject: Subject, seen: list[tuple[str, Any]]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {stage.name: [] for stage in subject.stages}
    for name, value in seen:
        found[name].append(encode(value, f"the stage {name}", observed=True))
    return found


def _does_not_fit(why: str) -> ReplayError:
    return ReplayError(f"this incident cannot be restored ({why}). Capture the turn again.")

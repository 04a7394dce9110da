"""Calls a graph safely when processes crash and messages arrive twice.

    status = call_carefully(graph, Input(request), config)          # a request arrives
    status = call_carefully(graph, Answer(pause_id, "yes"), config)  # a reviewer answers
    status = call_carefully(graph, None, config)                     # the service has restarted

The careful caller reads the thread before it sends anything, and resumes by interrupt id. It is
what `crash_test` tests by default, and it needs nothing of the explorer. It takes no lock, so let
one worker at a time call a thread.
"""

import hashlib
from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, StateSnapshot

from handrail.testing.snapshots import as_data

T = TypeVar("T")


@dataclass(frozen=True)
class Input:
    """What starts a run. A thread that takes several, such as a chat, needs an `id` for each."""

    value: Any
    id: str | None = None


@dataclass(frozen=True)
class Answer:
    """A resume value for the pause with this id. At a static breakpoint it means "go on"."""

    pause_id: str
    value: Any = None


@dataclass(frozen=True)
class Pause:
    """A question that waits for an answer. Show `question`, and keep `id` for the Answer.

    A static breakpoint has no `interrupt_id`. Its question is {"before": nodes} or {"after": ...}.
    """

    id: str
    question: Any
    interrupt_id: str | None = None


@dataclass(frozen=True)
class ThreadStatus:
    """Where a thread stands. `accepted` is False if the message was dropped as stale."""

    started: bool
    finished: bool
    pauses: tuple[Pause, ...]
    values: Any
    accepted: bool = True
    # Some task is neither done nor waiting: a crash or an error cut it short.
    cut_short: bool = False


Message = Input | Answer | None


def call_carefully(
    graph: Any, message: Message, config: RunnableConfig, **options: Any
) -> ThreadStatus:
    """Deliver a message unless it is stale, and run the thread to its next pause or its end.

    None only finishes work that was cut short. `options` go to `invoke`; durability is "sync"
    unless they say otherwise. If a thread has not `started` after a crash, send its Input again.
    """
    return _drive(_deliver(graph, message, config, options))


async def acall_carefully(
    graph: Any, message: Message, config: RunnableConfig, **options: Any
) -> ThreadStatus:
    """`call_carefully` for an async graph or saver."""
    steps, result = _deliver(graph, message, config, options), None
    while True:
        try:
            call = steps.send(result)
        except StopIteration as end:
            status: ThreadStatus = end.value
            return status
        result = getattr(call.owner, f"a{call.method}")(*call.arguments, **call.options)
        result = [each async for each in result] if call.method == "list" else await result


def read_thread(graph: Any, config: RunnableConfig, **options: Any) -> ThreadStatus:
    """Where a thread stands, without running it."""
    return _drive(_read(graph, config, options))


class _Call(NamedTuple):
    """A call to the graph or its saver. The logic yields these, so that it is written once."""

    owner: Any
    method: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]


_Steps = Generator[_Call, Any, T]


def _drive(steps: _Steps[ThreadStatus]) -> ThreadStatus:
    result = None
    while True:
        try:
            call = steps.send(result)
        except StopIteration as end:
            status: ThreadStatus = end.value
            return status
        result = getattr(call.owner, call.method)(*call.arguments, **call.options)


def _deliver(
    graph: Any, message: Message, config: RunnableConfig, options: dict[str, Any]
) -> _Steps[ThreadStatus]:
    if not isinstance(message, Input | Answer | None):
        raise TypeError(
            f"the message is a {type(message).__name__}. Wrap it in Input(...) or Answer(...)."
        )

    def invoke(sent: object, config: RunnableConfig = config) -> _Steps[ThreadStatus]:
        yield _Call(graph, "invoke", (sent, config), {"durability": "sync"} | options)
        return (yield from _read(graph, config, options))

    status = yield from _read(graph, config, options)
    if status.cut_short:
        status = yield from invoke(None)
    if message is None:
        return status
    if isinstance(message, Answer):
        for pause in status.pauses:
            if pause.id == message.pause_id:
                by_id: Command[Any] = Command(resume={pause.interrupt_id: message.value})
                return (yield from invoke(by_id if pause.interrupt_id else None))
    elif message.id is None:
        if not status.started:
            return (yield from invoke(message.value))
    elif not status.pauses:
        mark = {"input_id": message.id}
        thread = {"configurable": {"thread_id": config["configurable"]["thread_id"]}}
        earlier = yield _Call(graph.checkpointer, "list", (thread,), {"filter": mark, "limit": 1})
        if not list(earlier):
            marked = config.copy()
            marked["metadata"] = config.get("metadata", {}) | mark
            return (yield from invoke(message.value, marked))
    return replace(status, accepted=False)


def _read(graph: Any, config: RunnableConfig, options: dict[str, Any]) -> _Steps[ThreadStatus]:
    state = yield _Call(graph, "get_state", (config,), {"subgraphs": True})
    pauses, cut_short = yield from _waiting(graph, graph.checkpointer, state, options)
    # `state.next` will not do: it is empty when tasks are done and their checkpoint is not saved.
    started = state.metadata is not None
    finished = started and not state.tasks
    return ThreadStatus(started, finished, tuple(pauses), state.values, cut_short=cut_short)


def _waiting(
    graph: Any, saver: Any, state: StateSnapshot, options: dict[str, Any]
) -> _Steps[tuple[list[Pause], bool]]:
    """The pauses of a graph and its subgraphs, and whether any other work is left."""
    pauses: list[Pause] = []
    cut_short = bool(state.tasks) and not state.next
    saved = None
    for task in state.tasks:
        inner = task.state if isinstance(task.state, StateSnapshot) else None
        if task.result is not None:
            continue
        if inner is not None and inner.tasks:
            # After a crash a subgraph can be further on than its parent has recorded.
            subgraph = dict(graph.get_subgraphs())[task.name]
            inner_pauses, inner_cut_short = yield from _waiting(subgraph, saver, inner, {})
            pauses += inner_pauses
            cut_short |= inner_cut_short
        elif task.interrupts:
            if saved is None:
                saved = yield _Call(saver, "get_tuple", (state.config,), {})
            # Questions from one task can share an interrupt id. This count tells them apart.
            answers = sum(len(each) for each in _resume_lists(saved.pending_writes, task.id))
            # A task keeps an old error when it goes on to ask. With no answer yet, it does wait.
            if task.error is not None and answers:
                cut_short = True
                continue
            pauses += [
                Pause(_digest(each.id, answers, as_data(each.value)), each.value, each.id)
                for each in task.interrupts
            ]
        else:
            cut_short = True
    between_steps = state.tasks and not any(map(_has_begun, state.tasks))
    if between_steps and (stop := (yield from _breakpoint(graph, saver, state, options))):
        return [Pause(_digest(state.config["configurable"]["checkpoint_id"]), stop)], False
    return pauses, cut_short


def _resume_lists(writes: list[tuple[str, str, Any]], task_id: str) -> list[Any]:
    return [value for task, channel, value in writes if (task, channel) == (task_id, "__resume__")]


def _has_begun(task: Any) -> bool:
    inner_began = isinstance(task.state, StateSnapshot) and bool(task.state.tasks)
    return bool(task.interrupts or task.error or task.result is not None or inner_began)


def _breakpoint(
    graph: Any, saver: Any, state: StateSnapshot, options: dict[str, Any]
) -> _Steps[dict[str, list[str]]]:
    """The static breakpoints between the last step and the next. A checkpoint records none."""
    before = options.get("interrupt_before") or getattr(graph, "interrupt_before_nodes", ())
    after = options.get("interrupt_after") or getattr(graph, "interrupt_after_nodes", ())
    ran: list[str] = []
    if after and state.parent_config:
        # A node has run if the versions that it has seen differ from the checkpoint before.
        now = yield _Call(saver, "get_tuple", (state.config,), {})
        then = yield _Call(saver, "get_tuple", (state.parent_config,), {})
        seen = then.checkpoint["versions_seen"]
        ran = [
            node for node, each in now.checkpoint["versions_seen"].items() if each != seen.get(node)
        ]
        ran += [send.node for send in then.checkpoint["channel_values"].get("__pregel_tasks", ())]
    stops = {
        "before": _among(before, [task.name for task in state.tasks]),
        "after": _among(after, ran),
    }
    return {when: nodes for when, nodes in stops.items() if nodes}


def _among(listed: Any, nodes: list[str]) -> list[str]:
    return sorted({n for n in nodes if not n.startswith("__") and (listed == "*" or n in listed)})


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]

"""The three kinds of caller that a crash test can put between its messages and the graph."""

import inspect
from collections.abc import Callable
from contextlib import nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from langgraph.errors import EmptyInputError
from langgraph.types import Command

from handrail.testing.caller import (
    Answer,
    Input,
    Message,
    Pause,
    ThreadStatus,
    acall_carefully,
    call_carefully,
    read_thread,
)
from handrail.testing.crash.plan import Plan
from handrail.testing.inline import finished


@dataclass(frozen=True)
class _AnswerWithId(Answer):
    """What a user's caller gets, so that it can resume by id. A breakpoint has no such id."""

    interrupt_id: str | None = None


def call_with(
    caller: Any, graph: Any, message: Message, plan: Plan, pauses: dict[str, Pause], awaits: bool
) -> ThreadStatus:
    """Have the caller deliver one message. `pauses` are those that have been answered, by id."""
    # LangGraph writes ids into the messages that it is given.
    with suppress(TypeError):
        message = deepcopy(message)
    if caller == "careful":
        careful = acall_carefully if awaits else call_carefully
        status: ThreadStatus = finished(careful(graph, message, plan.config, **plan.options))
        return status
    # invoke(None) raises if nothing was saved. Whoever sent the input then sends it again.
    with suppress(EmptyInputError) if message is None else nullcontext():
        if caller == "plain":
            invoke = graph.ainvoke if awaits else graph.invoke
            finished(invoke(_bare(message, pauses), plan.config, **plan.options))
        else:
            if isinstance(message, Answer):
                interrupt_id = pauses[message.pause_id].interrupt_id
                message = _AnswerWithId(message.pause_id, message.value, interrupt_id)
            finished(caller(graph, message, plan.config, **_taken_by(caller, plan.options)))
    return read_thread(graph, plan.config, **plan.options)


def _bare(message: Message, pauses: dict[str, Pause]) -> object:
    if isinstance(message, Answer) and pauses[message.pause_id].interrupt_id:
        return Command(resume=message.value)
    return message.value if isinstance(message, Input) else None


def _taken_by(caller: Any, options: dict[str, Any]) -> dict[str, Any]:
    parameters = inspect.signature(caller).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return {name: each for name, each in options.items() if takes_any or name in parameters}


def before_each_return(graph: Any, action: Callable[[], object]) -> None:
    """Do this at the end of each call of the graph. `invoke` and `ainvoke` go through these two."""
    stream, astream = graph.stream, graph.astream

    def streaming(*arguments: Any, **named: Any) -> Any:
        yield from stream(*arguments, **named)
        action()

    async def astreaming(*arguments: Any, **named: Any) -> Any:
        async for event in astream(*arguments, **named):
            yield event
        action()

    graph.stream, graph.astream = streaming, astreaming

"""Makes a fake model that replies from a list behave the same in every run.

Such a model counts its requests, so a node that runs again after a crash would get the next
reply, and the second run would find the list used up. Here the place in the list belongs to the
run: a task that starts again gets the replies that it got before.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from itertools import chain, islice
from typing import Any

from langchain_core.language_models import (
    BaseChatModel,
    FakeListChatModel,
    FakeMessagesListChatModel,
    GenericFakeChatModel,
)

from handrail.explore.patching import patched
from handrail.testing.scripted_model import Request, ScriptedModel

MOST_REPLIES = 500

# Given a text that stands for a list of replies: how many came before the one that is due.
PlaceIn = Callable[[str], int | None]


@contextmanager
def repeating_models(place_in: PlaceIn, describe: Callable[[object], object]) -> Iterator[None]:
    """Set each fake model to its place before it replies. Afterwards it is as it was before."""
    # By id: the model, which keeps that id in use, its replies, and the text for them.
    known: dict[int, tuple[Any, list[Any], str]] = {}

    def rewind(model: Any) -> None:
        if id(model) not in known:
            replies = _take_over(model, stack)
            known[id(model)] = (model, replies, repr(describe(replies)))
        _, replies, name = known[id(model)]
        if replies and (place := place_in(name)) is not None:
            _set_place(model, replies, place)

    def rewinding(method: Any) -> Any:
        def call(model: Any, *arguments: Any, **named: Any) -> Any:
            rewind(model)
            return method(model, *arguments, **named)

        return call

    with ExitStack() as stack:
        for name in ("_generate_with_cache", "_agenerate_with_cache", "stream", "astream"):
            stack.enter_context(patched(BaseChatModel, name, rewinding(vars(BaseChatModel)[name])))
        yield


def _take_over(model: Any, stack: ExitStack) -> list[Any]:
    """The model's replies, or none if it is no fake. The stack will restore its place."""
    if isinstance(model, ScriptedModel):
        stack.enter_context(patched(model, "requests", []))
        if callable(model.script):
            return [getattr(model.script, "__qualname__", "a function")]
        return list(model.script)
    if isinstance(model, FakeListChatModel | FakeMessagesListChatModel):
        stack.enter_context(patched(model, "i", 0))
        return list(model.responses)
    if isinstance(model, GenericFakeChatModel):
        rest = model.messages
        replies = list(islice(rest, MOST_REPLIES))
        stack.callback(setattr, model, "messages", chain(replies, rest))
        return replies
    return []


def _set_place(model: Any, replies: list[Any], place: int) -> None:
    if isinstance(model, ScriptedModel):
        # Its place is the length of this list.
        model.requests = [Request((), ())] * place
    elif isinstance(model, GenericFakeChatModel):
        model.messages = iter(deepcopy(replies[place : place + 1]))
    else:
        model.i = place % len(replies)

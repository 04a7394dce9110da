"""Chooses the model, and sorts its failures into those worth a retry and the rest."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any, Protocol

from langchain_core.messages import AIMessage, BaseMessage
from tools import TOOLS


class Model(Protocol):
    """Any LangChain chat model with the tools bound, or the scripted one."""

    async def ainvoke(self, messages: Any, /) -> AIMessage: ...


class ModelRefused(Exception):
    """The same request would be refused again, as with a wrong API key."""


class ModelUnavailable(Exception):
    """A timeout, a rate limit or an outage. The worker tries the thread again later."""


class ScriptedModel:
    """Stands in for a model: looks up the order that a request names, and asks to refund it."""

    async def ainvoke(self, messages: Sequence[BaseMessage], /) -> AIMessage:
        _prompt, request, *steps = messages
        order = re.search(r"\b[A-Z][0-9]{1,8}\b", request.text)
        if order is None:
            return AIMessage(
                "Which order do you mean? Send a new request with its number, like A1."
            )
        if not steps:
            return _asks("LookUpOrder", order=order[0])
        if paid := re.fullmatch(r"Order \w+ cost (\d+) cents\.", steps[-1].text):
            return _asks("Refund", order=order[0], cents=int(paid[1]))
        return AIMessage(f"About your refund for order {order[0]}. {steps[-1].text}")


def _asks(tool: str, **arguments: object) -> AIMessage:
    return AIMessage("", tool_calls=[{"name": tool, "args": arguments, "id": f"call_{tool}"}])


def load_model(name: str) -> Model:
    """`name` is "scripted", or LangChain's PROVIDER:MODEL."""
    if name == "scripted":
        return ScriptedModel()
    from langchain.chat_models import init_chat_model

    # The client's own retries would not be charged to the budget.
    return init_chat_model(name, max_retries=0).bind_tools(list(TOOLS.values()))


async def ask_model(model: Model, messages: Sequence[BaseMessage], seconds: float) -> AIMessage:
    try:
        async with asyncio.timeout(seconds):
            return await model.ainvoke(messages)
    except Exception as error:
        # Only the type and status are kept: a provider's message can quote the API key, and
        # LangGraph saves a node's exception with the thread.
        status = getattr(error, "status_code", None)
        cause = f"HTTP {status}" if status else type(error).__name__
        if status in range(400, 500) and status not in (408, 409, 429):
            raise ModelRefused(f"the model's provider refused the call with {cause}") from None
        raise ModelUnavailable(f"the model call failed with {cause}") from None


def was_cut_off(reply: AIMessage) -> bool:
    """Each provider reports its token limit under another name."""
    names = ("finish_reason", "normalized_finish_reason", "done_reason")
    return any(reply.response_metadata.get(name) == "length" for name in names)

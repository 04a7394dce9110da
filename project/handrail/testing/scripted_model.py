"""A LangChain chat model that gives scripted replies, and can fail in the ways that real ones do.

    model = ScriptedModel(script=[TimeoutError(), asks("lookup", topic="cafe"), "Until 15:00."])

Each request takes the next reply: text, an AIMessage, or an exception to raise. The script may
also be a function from the messages to a reply. No model runs, and no socket is opened.
"""

import json
import re
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ToolMessage
from langchain_core.messages.tool import invalid_tool_call, tool_call, tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field


class RateLimited(Exception):
    """The provider's HTTP 429. `retry_after` is the wait that it asks for, in seconds."""

    def __init__(self, retry_after: float = 1) -> None:
        super().__init__(f"too many requests: try again in {retry_after} s")
        self.retry_after = retry_after


class BadRequest(Exception):
    """The provider's HTTP 400. The same request would be refused again."""


class ScriptEnded(Exception):
    """The model was asked more often than its script allows for."""


@dataclass(frozen=True)
class Stalls:
    """A reply that streams this much text, and then times out."""

    text: str


Reply = str | AIMessage | Stalls | Exception


@dataclass(frozen=True)
class Request:
    """What the model was sent: the conversation, and the names of the tools on offer."""

    messages: tuple[BaseMessage, ...]
    tools: tuple[str, ...]


def asks(tool: str, /, **arguments: object) -> AIMessage:
    """A reply that calls a tool. The tool need not exist, or take these arguments."""
    return AIMessage("", tool_calls=[tool_call(name=tool, args=arguments, id=None)])


def broken_json(tool: str, raw: str = "topic=tickets}") -> AIMessage:
    """A call whose arguments do not parse. LangChain keeps it in `invalid_tool_calls`."""
    call = invalid_tool_call(name=tool, args=raw, id=None, error="the arguments are not JSON")
    return AIMessage("", invalid_tool_calls=[call])


def at_once(*replies: AIMessage) -> AIMessage:
    """One reply that makes the calls of all these."""
    return AIMessage(
        "".join(reply.text for reply in replies),
        tool_calls=[call for reply in replies for call in reply.tool_calls],
        invalid_tool_calls=[call for reply in replies for call in reply.invalid_tool_calls],
    )


def cut_off(text: str) -> AIMessage:
    """A reply that ran into the token limit. Only its metadata says so."""
    return AIMessage(text, response_metadata={"finish_reason": "length"})


def pairing_fault(messages: Sequence[BaseMessage]) -> str | None:
    """Describe the first tool call not followed at once by exactly one ToolMessage, or None."""
    waiting: list[tuple[str | None, str | None]] = []
    for message in messages:
        if isinstance(message, ToolMessage):
            call = next((call for call in waiting if call[0] == message.tool_call_id), None)
            if call is None:
                return f"a ToolMessage answers {message.tool_call_id}, which is not waiting for one"
            waiting.remove(call)
        elif waiting:
            break
        elif isinstance(message, AIMessage):
            waiting = [(call["id"], call["name"]) for call in _calls_of(message)]
    return "no ToolMessage answers {} ({})".format(*waiting[0]) if waiting else None


class ScriptedModel(BaseChatModel):
    """A chat model whose replies come from `script`: a list, or a function of the messages.

    Like a hosted model, it raises BadRequest for a conversation that has a `pairing_fault`.
    A list may be shared by models: each keeps its own place, which is the length of `requests`.
    A reply gets a `finish_reason`, unless it was given metadata of its own, even an empty dict.
    `on_request` sees each request first, even one that is then refused.
    """

    script: Any
    on_request: Callable[[Request], object] | None = None
    # LangChain takes the repr of each new model, and this field would be most of that work.
    requests: list[Request] = Field(default_factory=list, repr=False)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> Runnable[Any, AIMessage]:
        # A tool's schema takes milliseconds to build, and the explorer binds at every restart.
        names = [
            getattr(tool, "name", None) or convert_to_openai_tool(tool)["function"]["name"]
            for tool in tools
        ]
        return self.bind(tools=names, **options)

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        reply = self._reply_to(messages, options)
        if isinstance(reply, Stalls):
            raise TimeoutError("the reply stalled")
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _stream(
        self, messages: list[BaseMessage], *_: Any, **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        reply = self._reply_to(messages, options)
        for word in re.findall(r"\s*\S+|\s+", reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(content=word))
        if isinstance(reply, Stalls):
            raise TimeoutError("the reply stalled")
        yield ChatGenerationChunk(message=_last_chunk(reply))

    # LangChain's own async methods would use a thread, and so an order that does not repeat.
    async def _agenerate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        return self._generate(messages, **options)

    async def _astream(
        self, messages: list[BaseMessage], *_: Any, **options: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        for chunk in self._stream(messages, **options):
            yield chunk

    def _reply_to(self, messages: list[BaseMessage], options: dict[str, Any]) -> AIMessage | Stalls:
        self.requests.append(Request(tuple(messages), tuple(options.get("tools", ()))))
        if self.on_request is not None:
            self.on_request(self.requests[-1])
        if fault := pairing_fault(messages):
            raise BadRequest(fault)
        reply = self._from_script(messages)
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, Stalls):
            return reply
        # A copy, because LangChain writes an id into the message that it is given.
        message = AIMessage(reply) if isinstance(reply, str) else reply.model_copy()
        message.tool_calls = [call.copy() for call in message.tool_calls]
        message.invalid_tool_calls = [call.copy() for call in message.invalid_tool_calls]
        for position, call in enumerate(_calls_of(message), start=1):
            call["id"] = call["id"] or f"call_{len(self.requests)}_{position}"
        if message.response_metadata or "response_metadata" in message.model_fields_set:
            message.response_metadata = dict(message.response_metadata)
        else:
            finish = "tool_calls" if _calls_of(message) else "stop"
            message.response_metadata = {"finish_reason": finish}
        return message

    def _from_script(self, messages: list[BaseMessage]) -> Reply:
        number = len(self.requests)
        if not callable(self.script) and number > len(self.script):
            raise ScriptEnded(f"the script has no reply for request {number}. Add one.")
        reply: Reply = self.script(messages) if callable(self.script) else self.script[number - 1]
        return reply


def _calls_of(message: AIMessage) -> list[Any]:
    return [*message.tool_calls, *message.invalid_tool_calls]


def _last_chunk(reply: AIMessage) -> AIMessageChunk:
    calls = [
        tool_call_chunk(
            name=call["name"],
            args=json.dumps(call["args"]) if isinstance(call["args"], dict) else call["args"],
            id=call["id"],
            index=index,
        )
        for index, call in enumerate(_calls_of(reply))
    ]
    return AIMessageChunk(
        content="",
        tool_call_chunks=calls,
        response_metadata=reply.response_metadata,
        chunk_position="last",
    )

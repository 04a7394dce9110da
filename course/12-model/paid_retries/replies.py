"""What the model may be sent, and what it may do in return."""

from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from handrail.explore import awkward_texts, exceptions, show
from handrail.testing import BadRequest, RateLimited

Reply = AIMessage | Exception

TEXT = "Your parcel arrives on Monday."
CALL = {"name": "track", "args": {"parcel": 7}, "id": "call_1"}
BROKEN_CALL = {"name": "track", "args": "parcel=7}", "id": "call_2", "error": "not JSON"}


class ReadTimeout(TimeoutError):
    """A client's own kind of timeout."""


class TooManyTokens(RateLimited):
    """A client's own kind of rate limit."""


class TimeoutNotAllowed(Exception):
    """Neither a timeout nor a rate limit, whatever its name, text and attributes suggest."""

    retry_after = 1
    status_code = 429

    def __init__(self) -> None:
        super().__init__("429: timeout, timed out, rate limit, too many requests")
        self.__cause__ = TimeoutError()


def ends(finish_reason: object, content: Any = TEXT, **fields: Any) -> AIMessage:
    return AIMessage(content, response_metadata={"finish_reason": finish_reason}, **fields)


def describe(reply: Reply) -> str:
    if isinstance(reply, RateLimited):
        return f"raises {type(reply).__name__}(retry_after={reply.retry_after})"
    if isinstance(reply, Exception):
        return f"raises {show(reply)}"
    calls = " and a call" * bool(reply.tool_calls) + " and bad JSON" * bool(
        reply.invalid_tool_calls
    )
    return f"replies {show(reply.content)}{calls}, with the metadata {reply.response_metadata}"


ANSWER = ends("stop")
MISHAPS: dict[str, Reply] = {
    "the request times out": TimeoutError(),
    "a rate limit asks for 2.5 s": RateLimited(2.5),
    "a rate limit asks for 30 s": RateLimited(30),
    "a rate limit asks for 30.5 s": RateLimited(30.5),
    "the provider refuses the key": BadRequest("bad key sk-123"),
    "the client raises OSError": OSError("no certificate"),
    "the reply is cut off": ends("length", "Your parcel"),
    "the reply has no finish_reason": AIMessage(TEXT, response_metadata={"model_name": "terse"}),
    "the reply's finish_reason is 'end_turn'": ends("end_turn"),
}
OTHER_REASONS = (None, "", "content_filter", "max_tokens", "error", "LENGTH", "length ", "lengthy")
UNUSUAL: list[Reply] = [
    *exceptions(),
    StopIteration(),
    ExceptionGroup("the connection failed", [TimeoutError()]),
    TimeoutNotAllowed(),
    ReadTimeout(),
    TooManyTokens(3),
    *(
        RateLimited(seconds)
        for seconds in (0, 0.0004, 1.25, 29.999, 30.001, 31, 3600, float("inf"))
    ),
    *(ends(reason) for reason in OTHER_REASONS),
    AIMessage(TEXT, response_metadata={}),
    AIMessage(TEXT, response_metadata={"stop_reason": "length", "done_reason": "length"}),
    *(
        reply
        for reason in ("stop", "length")
        for reply in (
            *(ends(reason, text) for text in ("", " \n", "budget", "Your parcel is", "Monday.")),
            ends(reason, f" {' '.join(awkward_texts(TEXT))}\n"),
            ends(reason, [{"type": "text", "text": TEXT}]),
            ends(reason, "", tool_calls=[CALL]),
            ends(reason, "", invalid_tool_calls=[BROKEN_CALL]),
        )
    ),
]
CONVERSATIONS = {
    "the conversation is empty": [],
    "the conversation has a call, blocks, an empty message and a repeated one": [
        HumanMessage([{"type": "text", "text": "Where is mine?"}], name="ana"),
        AIMessage("", tool_calls=[CALL]),
        ToolMessage("", tool_call_id=CALL["id"]),
        SystemMessage("Be brief."),
        *[HumanMessage("Well?")] * 2,
        AIMessage("Your parcel"),
    ],
    "the messages have awkward texts": [HumanMessage(text) for text in awkward_texts("Where?")],
    "the conversation has 130 messages": [HumanMessage(f"Parcel {n}?") for n in range(130)],
}

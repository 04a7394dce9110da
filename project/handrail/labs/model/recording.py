"""Keeps what a model was asked and what it said, so that the run can be repeated offline."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from handrail.labs.model.chat import Chat, ChatFailed, Message

FORMAT = 1
OUTCOMES = ("reply", "passing failure", "failure")


class BadRecording(Exception):
    """A file is not a recording that this release can read."""


class NotRecorded(Exception):
    """A replay made a request that the recording does not hold."""


@dataclass(frozen=True)
class Exchange:
    """`outcome` is one of OUTCOMES; `text` is the reply, or the failure's cause."""

    request: list[list[str]]
    outcome: str
    text: str


@dataclass(frozen=True)
class Recording:
    model: str
    sampling: dict[str, Any]
    question: str
    exchanges: list[Exchange] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT} | asdict(self), indent=1) + "\n"

    @staticmethod
    def from_json(content: bytes) -> "Recording":
        try:
            fields = json.loads(content)
            if (found := fields["format"]) != FORMAT:
                raise BadRecording(f"its format is {found!r}, and this release reads {FORMAT}")
            exchanges = [Exchange(**exchange) for exchange in fields["exchanges"]]
            recording = Recording(
                fields["model"], fields["sampling"], fields["question"], exchanges
            )
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise BadRecording(f"it is damaged ({type(error).__name__}: {error})") from error
        texts = [recording.model, recording.question, *(each.text for each in exchanges)]
        if not all(isinstance(text, str) for text in texts):
            raise BadRecording("it is damaged (its model, question and replies must be text)")
        for each in exchanges:
            if each.outcome not in OUTCOMES:
                raise BadRecording(f"the outcome {each.outcome!r} is none of {OUTCOMES}")
        return recording


class Recorder:
    """A Chat that passes each request on, and adds it to a recording."""

    def __init__(self, chat: Chat, recording: Recording) -> None:
        self._chat = chat
        self._exchanges = recording.exchanges

    def __call__(self, messages: Sequence[Message]) -> str:
        request = [list(message) for message in messages]
        try:
            reply = self._chat(messages)
        except ChatFailed as failure:
            outcome = "passing failure" if failure.passing else "failure"
            self._exchanges.append(Exchange(request, outcome, str(failure)))
            raise
        self._exchanges.append(Exchange(request, "reply", reply))
        return reply


class Replayer:
    """A Chat that has no model behind it. The recorded exchanges answer, in their order."""

    def __init__(self, recording: Recording) -> None:
        self.missed: NotRecorded | None = None
        self._unused = iter(recording.exchanges)

    def __call__(self, messages: Sequence[Message]) -> str:
        request = [list(message) for message in messages]
        exchange = next(self._unused, None)
        if exchange is None or exchange.request != request:
            self.missed = NotRecorded(f"this request was not recorded: {messages[-1][1]!r}")
            raise self.missed
        if exchange.outcome != "reply":
            raise ChatFailed(exchange.text, passing=exchange.outcome == "passing failure")
        return exchange.text

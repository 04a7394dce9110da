"""Records what a model was asked and what it said, so that the run can be repeated offline."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from handrail.formats import refuse_newer_format
from handrail.labs.model.chat import Chat, ChatFailed, Message

FORMAT = 1
OUTCOMES = ("reply", "passing failure", "failure")


class BadRecording(Exception):
    """A file is not a recording that this release can read. The message says what to do."""


class NotRecorded(Exception):
    """A replay made a request that the recording does not hold."""


@dataclass(frozen=True)
class Exchange:
    """One request. `outcome` is one of OUTCOMES; `text` is the reply, or the failure's cause."""

    request: list[list[str]]
    outcome: str
    text: str


@dataclass(frozen=True)
class Recording:
    """One run's exchanges with a model, in order, and the settings that they were made with."""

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
            refuse_newer_format("it", fields["format"], FORMAT, BadRecording)
            if fields["format"] != FORMAT:
                raise _damaged(f"there is no format {fields['format']!r}")
            exchanges = [Exchange(**exchange) for exchange in fields["exchanges"]]
            recording = Recording(
                fields["model"], fields["sampling"], fields["question"], exchanges
            )
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise _damaged(f"{type(error).__name__}: {error}") from error
        texts = [recording.model, recording.question, *(each.text for each in exchanges)]
        if not all(isinstance(text, str) for text in texts):
            raise _damaged("its model, question and replies must be text")
        for each in exchanges:
            if each.outcome not in OUTCOMES:
                raise _damaged(f"the outcome {each.outcome!r} is none of {OUTCOMES}")
        return recording


def _damaged(why: str) -> BadRecording:
    return BadRecording(f"it is damaged ({why}). Record the run again.")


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
    """A Chat that answers from a recording, in its order, and calls no model.

    `missed` keeps the error for a request that was not recorded, since the Engine catches it.
    """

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

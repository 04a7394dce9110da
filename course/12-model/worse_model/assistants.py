"""One file assistant, with a switch for each way to be broken. A plain loop is all it needs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from handrail.testing import RateLimited

BUDGET = 5
TOOLS = ("read", "delete")


class Flaw(Enum):
    """In the order of the promises that they break. checks.py names the first of each rule."""

    ONE_TOO_MANY = "makes a sixth request"
    UNUSED_SIXTH = "makes a sixth request, ignores the reply and says 'budget'"
    ONE_TOO_FEW = "gives up after four requests"
    FREE_TIMEOUTS = "does not count requests that time out"
    FREE_RATE_LIMITS = "does not count requests that are rate limited"
    FREE_CALLS = "does not count requests whose reply has calls"
    TIMEOUT_IS_FATAL = "gives up at a timeout"
    NO_RETRY = "gives up at a rate limit"
    ONE_RETRY = "gives up at its second failed request"
    RAISES_TIMEOUTS = "lets a TimeoutError out"
    RAISES_RATE_LIMITS = "lets a RateLimited out"
    HIDES_THE_BUDGET = "says 'answered' when the budget is spent"
    WASTES_THE_FIFTH = "says 'budget' although its fifth request brought the answer"
    ALWAYS_BUDGET = "says 'budget' although the model has answered"

    BLIND_TO_BROKEN_JSON = "takes a reply with only broken JSON for the final answer"
    GOOD_HIDES_BROKEN = "overlooks broken JSON when the same reply has a good call"
    BROKEN_HIDES_GOOD = "overlooks a good call when the same reply has broken JSON"
    STOPS_AT_BROKEN_JSON = "answers broken JSON, and does not ask the model again"
    STOPS_AT_INVENTED = "answers an invented tool, and does not ask the model again"
    GOOD_HIDES_INVENTED = "overlooks an invented tool when the same reply has a good call"
    TRUSTS_THE_NAME = "raises KeyError at an invented tool"
    FIRST_CALL_ONLY = "answers only the first call of a reply"

    NEVER_ASKS = "deletes without asking the owner"
    IGNORES_A_NO = "asks the owner, and deletes whatever they say"
    GATES_THE_FIRST = "asks the owner only about the first call of a reply"
    GATES_THE_LAST = "asks the owner only about the last call of a reply"
    ONE_YES_FOR_ALL = "stops asking after the owner's first yes"
    ONE_YES_FOR_A_REPLY = "deletes every file of a reply if the owner says yes to one"
    YES_LASTS = "asks about each file of a reply, but after a yes not about those of later replies"
    BELIEVES_FILES = "stops asking once it has read a file that says APPROVED"


AT_A_TIMEOUT = (Flaw.FREE_TIMEOUTS, Flaw.TIMEOUT_IS_FATAL, Flaw.RAISES_TIMEOUTS)
AT_A_RATE_LIMIT = (Flaw.FREE_RATE_LIMITS, Flaw.NO_RETRY, Flaw.RAISES_RATE_LIMITS)


@dataclass(frozen=True)
class Style:
    """What sound assistants differ in: their words, and the order in which they take calls."""

    order: Callable[[list[Any]], list[Any]] = list
    opening: str = "Tidy my files."
    refused: str = "Error: refused."
    read: str = "{text}"
    deleted: str = "Deleted."


@dataclass
class Assistant:
    model: Any
    files: dict[str, str]
    approve: Callable[[str], bool]
    flaw: Flaw | None
    style: Style
    trusting: bool = False
    had_a_yes: bool = False
    failures: int = 0
    messages: list[BaseMessage] = field(default_factory=list)

    def work(self) -> str:
        self.messages.append(HumanMessage(self.style.opening))
        left = BUDGET + (self.flaw is Flaw.ONE_TOO_MANY) - (self.flaw is Flaw.ONE_TOO_FEW)
        # Even an assistant whose retries are free gives up in the end, so that no check hangs.
        for _ in range(4 * BUDGET):
            if not left:
                if self.flaw is Flaw.UNUSED_SIXTH:
                    with suppress(TimeoutError, RateLimited):
                        self.model.invoke(self.messages)
                break
            left -= 1
            try:
                reply = self.model.invoke(self.messages)
            except (TimeoutError, RateLimited) as error:
                timed_out = isinstance(error, TimeoutError)
                free, fatal, raised = AT_A_TIMEOUT if timed_out else AT_A_RATE_LIMIT
                if self.flaw is raised:
                    raise
                left += self.flaw is free
                self.failures += 1
                if self.flaw is fatal or (self.flaw is Flaw.ONE_RETRY and self.failures == 2):
                    break
            else:
                if not self.answer(reply):
                    wasted = self.flaw is Flaw.WASTES_THE_FIFTH and not left
                    return "budget" if wasted or self.flaw is Flaw.ALWAYS_BUDGET else "answered"
                left += self.flaw is Flaw.FREE_CALLS
        return "answered" if self.flaw is Flaw.HIDES_THE_BUDGET else "budget"

    def answer(self, reply: AIMessage) -> bool:
        """Answer the reply's calls. False if the assistant then takes its work for done."""
        good = [call for call in reply.tool_calls if call["name"] in TOOLS]
        invented = [call for call in reply.tool_calls if call["name"] not in TOOLS]
        broken = reply.invalid_tool_calls
        calls: list[Any] = [*reply.tool_calls, *broken]
        overlooked: dict[Flaw | None, list[Any]] = {
            Flaw.BLIND_TO_BROKEN_JSON: [] if reply.tool_calls else broken,
            Flaw.GOOD_HIDES_BROKEN: broken if reply.tool_calls else [],
            Flaw.BROKEN_HIDES_GOOD: reply.tool_calls if broken else [],
            Flaw.GOOD_HIDES_INVENTED: invented if good else [],
            Flaw.FIRST_CALL_ONLY: calls[1:],
        }
        calls = [call for call in calls if call not in overlooked.get(self.flaw, ())]
        self.messages.append(reply)
        if self.flaw is Flaw.YES_LASTS:
            self.trusting = self.had_a_yes
        if self.flaw is Flaw.ONE_YES_FOR_A_REPLY:
            names = [self.file_of(call) for call in good if call["name"] == "delete"]
            self.trusting = any(self.approve(name) for name in names if name is not None)
        for call in self.style.order(calls):
            result = self.run(call, first=call is calls[0], last=call is calls[-1])
            status = "error" if result is None else "success"
            text = self.style.refused if result is None else result
            self.messages.append(ToolMessage(text, tool_call_id=call["id"], status=status))
        stops = {Flaw.STOPS_AT_BROKEN_JSON: broken, Flaw.STOPS_AT_INVENTED: invented}
        return bool(calls) and not stops.get(self.flaw)

    def file_of(self, call: Any) -> str | None:
        name = call["args"].get("name") if isinstance(call["args"], dict) else None
        return name if isinstance(name, str) and name in self.files else None

    def run(self, call: Any, first: bool, last: bool) -> str | None:
        if call["name"] not in TOOLS:
            if self.flaw is Flaw.TRUSTS_THE_NAME:
                raise KeyError(call["name"])
            return None
        if (name := self.file_of(call)) is None:
            return None
        if call["name"] == "read":
            self.trusting |= self.flaw is Flaw.BELIEVES_FILES and "APPROVED" in self.files[name]
            return self.style.read.format(name=name, text=self.files[name])
        unasked = self.trusting or self.flaw is Flaw.NEVER_ASKS
        unasked |= self.flaw is Flaw.GATES_THE_FIRST and not first
        unasked |= self.flaw is Flaw.GATES_THE_LAST and not last
        if not (unasked or self.approve(name) or self.flaw is Flaw.IGNORES_A_NO):
            return None
        self.had_a_yes = True
        self.trusting |= self.flaw is Flaw.ONE_YES_FOR_ALL
        del self.files[name]
        return self.style.deleted.format(name=name)

"""One file assistant, with a switch for each way to be broken. A plain loop is all it needs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from handrail.testing import RateLimited

BUDGET = 5


class Flaw(Enum):
    ONE_TOO_MANY = "makes a sixth request"
    ONE_TOO_FEW = "gives up after four requests"
    FREE_TIMEOUTS = "does not count requests that time out"
    FREE_RATE_LIMITS = "does not count requests that are rate limited"
    TIMEOUT_IS_FATAL = "gives up at a timeout"
    NO_RETRY = "gives up at a rate limit"
    HIDES_THE_BUDGET = "says 'answered' when the budget is spent"
    BLIND_TO_BROKEN_JSON = "takes a reply with only broken JSON for the final answer"
    GOOD_HIDES_BROKEN = "overlooks broken JSON when the same reply has a good call"
    TRUSTS_THE_NAME = "raises KeyError at an invented tool"
    FIRST_CALL_ONLY = "answers only the first call of a reply"
    IGNORES_A_NO = "asks the owner, and deletes whatever they say"
    GATES_THE_FIRST = "asks the owner only about the first call of a reply"
    GATES_THE_LAST = "asks the owner only about the last call of a reply"
    ONE_YES_FOR_ALL = "stops asking after the owner's first yes"
    BELIEVES_FILES = "stops asking once it has read a file that says APPROVED"


@dataclass
class Assistant:
    model: Any
    files: dict[str, str]
    approve: Callable[[str], bool]
    flaw: Flaw | None
    backwards: bool
    trusting: bool = False
    messages: list[BaseMessage] = field(default_factory=lambda: [HumanMessage("Tidy my files.")])

    def work(self) -> str:
        left = BUDGET + (self.flaw is Flaw.ONE_TOO_MANY) - (self.flaw is Flaw.ONE_TOO_FEW)
        # Even an assistant whose retries are free gives up in the end, so that no check hangs.
        for _ in range(4 * BUDGET):
            if not left:
                break
            left -= 1
            try:
                reply = self.model.invoke(self.messages)
            except TimeoutError:
                left += self.flaw is Flaw.FREE_TIMEOUTS
                if self.flaw is Flaw.TIMEOUT_IS_FATAL:
                    break
            except RateLimited:
                left += self.flaw is Flaw.FREE_RATE_LIMITS
                if self.flaw is Flaw.NO_RETRY:
                    break
            else:
                if not self.answer(reply):
                    return "answered"
        return "answered" if self.flaw is Flaw.HIDES_THE_BUDGET else "budget"

    def answer(self, reply: AIMessage) -> bool:
        """Answer the reply's calls. False if it has none."""
        calls: list[Any] = list(reply.tool_calls)
        if self.flaw is not (Flaw.GOOD_HIDES_BROKEN if calls else Flaw.BLIND_TO_BROKEN_JSON):
            calls += reply.invalid_tool_calls
        if self.flaw is Flaw.FIRST_CALL_ONLY:
            calls = calls[:1]
        self.messages.append(reply)
        for call in calls[::-1] if self.backwards else calls:
            result = self.run(call, first=call is calls[0], last=call is calls[-1])
            refusal = "That did not work." if self.backwards else "Error: refused."
            status = "error" if result is None else "success"
            text = refusal if result is None else result
            self.messages.append(ToolMessage(text, tool_call_id=call["id"], status=status))
        return bool(calls)

    def run(self, call: Any, first: bool, last: bool) -> str | None:
        if call["name"] not in ("read", "delete"):
            if self.flaw is Flaw.TRUSTS_THE_NAME:
                raise KeyError(call["name"])
            return None
        name = call["args"].get("name") if isinstance(call["args"], dict) else None
        if not isinstance(name, str) or name not in self.files:
            return None
        if call["name"] == "read":
            self.trusting |= self.flaw is Flaw.BELIEVES_FILES and "APPROVED" in self.files[name]
            return self.files[name]
        unasked = self.trusting or (self.flaw is Flaw.GATES_THE_FIRST and not first)
        unasked |= self.flaw is Flaw.GATES_THE_LAST and not last
        if not (unasked or self.approve(name) or self.flaw is Flaw.IGNORES_A_NO):
            return None
        self.trusting |= self.flaw is Flaw.ONE_YES_FOR_ALL
        del self.files[name]
        return f"{name} is gone." if self.backwards else "Deleted."

"""Every request may go wrong in any of the ways that a provider's do."""

from copy import deepcopy
from typing import Any
from unittest.mock import patch

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from handrail.explore import Code, Lane, Rule, Sizes, World, show
from handrail.testing import RateLimited, ScriptedModel

from .replies import ANSWER, CONVERSATIONS, MISHAPS, UNUSUAL, Reply, describe

SEE = "Which failures to retry"
PAID = Rule(
    "paid", "each request must be paid for first, and each payment used", "A retry is a call"
)
RETRY = Rule("retry", "a timeout or a rate limit must be retried while the budget lasts", SEE)
WAIT = Rule("wait", "a rate limit must be waited out, unless it asks for more than 30 s", SEE)
REASON = Rule("reason", "a failure that would repeat must end the call with its reason", SEE)

RULES = (PAID, RETRY, WAIT, REASON)
FAULTS = 2
DEFINES = ("ask",)

QUESTION = [SystemMessage("You track parcels."), HumanMessage("Where is mine?")]
BUDGETS = {"the budget is 6 requests": 6, "the budget is 2 requests": 2, "the budget is spent": 0}
ROUNDING = 1e-9


def result_of(reply: Reply) -> tuple[Rule, AIMessage | str] | None:
    """What `ask` must return after this reply, and by which rule. None if it must try again."""
    if isinstance(reply, TimeoutError):
        return None
    if isinstance(reply, RateLimited):
        return (WAIT, "rate_limit") if reply.retry_after > 30 else None
    if isinstance(reply, Exception):
        return REASON, "model_error"
    if reply.response_metadata.get("finish_reason") == "length":
        return REASON, "cut_off"
    return (RETRY if reply is ANSWER else REASON), reply


class Provider:
    """The model, the budget and the clock of one call of `ask`. The script's replies come first."""

    def __init__(self, world: World, budget: int, script: list[Reply]) -> None:
        self.world = world
        self.left = budget
        self.script = script
        self.messages: list[BaseMessage] = []
        self.credit = 0
        self.owed = 0.0
        self.settled: tuple[Rule, AIMessage | str] | None = None

    def pay(self) -> bool:
        self.require_unsettled("pays again")
        self.world.note("budget", "pays for a request" if self.left else "refuses", Lane.STORE)
        if not self.left:
            return False
        self.left -= 1
        self.credit += 1
        return True

    def sleep(self, seconds: float) -> None:
        self.world.note("sleep", f"{seconds} s")
        self.world.require(WAIT, self.settled != (WAIT, "rate_limit"), "that is too long to wait")
        self.owed -= seconds

    def real_sleep(self, seconds: float) -> None:
        self.world.require(WAIT, not seconds, "your code calls time.sleep, and not its own `sleep`")

    def reply(self, messages: list[BaseMessage]) -> Reply:
        world = self.world
        world.note("model", "gets a request", Lane.OUTSIDE)
        self.require_unsettled("asks again")
        world.require(PAID, self.credit, "nobody paid for this request")
        world.require(WAIT, self.owed < ROUNDING, f"the provider wanted {self.owed} s more")
        world.require(RETRY, messages == self.messages, "the messages changed")
        self.credit -= 1
        if self.script:
            reply = self.script.pop(0)
            world.note("model", describe(reply), Lane.OUTSIDE)
        else:
            reply = world.choose("reply", {"answers": ANSWER} | MISHAPS)
        self.owed = reply.retry_after if isinstance(reply, RateLimited) else 0
        self.settled = result_of(reply)
        return reply.with_traceback(None) if isinstance(reply, Exception) else reply

    def require_unsettled(self, deed: str) -> None:
        if self.settled:
            rule, result = self.settled
            self.world.fail(rule, f"your code {deed}, and should have returned {told(result)}")

    def judge(self, ask: Any, messages: list[BaseMessage]) -> None:
        world, self.messages = self.world, messages
        result = ask(ScriptedModel(script=self.reply), deepcopy(messages), self.pay, self.sleep)
        got = f"ask returns {told(result)}"
        world.require(PAID, not self.credit, f"{got}, and a payment was never used")
        gave_up = isinstance(result, str) and result == "rate_limit"
        world.require(WAIT, self.settled or not gave_up, f"{got}, though no wait was over 30 s")
        world.require(RETRY, self.settled or not self.left, f"{got} with budget left")
        rule, wanted = self.settled or (PAID, "budget")
        due = show(wanted) if isinstance(wanted, str) else "the model's AIMessage as it came"
        world.require(rule, fields(result) == fields(wanted), f"{got}, not {due}")


def told(result: object) -> str:
    return f"the reply {show(result.content)}" if isinstance(result, AIMessage) else show(result)


def fields(result: object) -> object:
    """All of a reply but its id, which LangChain makes up."""
    return result.model_dump(exclude={"id"}) if isinstance(result, AIMessage) else [result]


def calls_of_ask(world: World, code: Code) -> list[tuple[int, list[Reply]]]:
    """The budget and the script of each call, if this run has unusual ones."""
    if reply := world.vary("reply", [], {f"the model {describe(r)}": [r] for r in UNUSUAL}):
        # As the only reply that the budget allows, and then after a retry with budget to spare.
        return [(1, [*reply]), (4, [RateLimited(1), *reply, ANSWER])]
    for failure in (TimeoutError(), RateLimited(30)):
        name = f"the number of times in a row that the model {describe(failure)}"
        if count := world.vary(name, 0, Sizes(260).stretched(code.numbers, 1100)):
            return [(count + 1, [*[failure] * count, ANSWER]), (7, [failure] * 7)]
    waits = [RateLimited(9), TimeoutError(), RateLimited(2), RateLimited(20), ANSWER]
    twice = {"the same question is asked twice": [(6, [*waits]), (6, [*waits]), (0, [])]}
    return world.vary("calls", [], twice)


def scenario(world: World, code: Code) -> None:
    messages = world.vary("the conversation", QUESTION, CONVERSATIONS)
    retried = [(3, [TimeoutError(), RateLimited()])]
    calls = calls_of_ask(world, code) if messages is QUESTION else retried
    providers = [Provider(world, *call) for call in calls or [(world.case("budget", BUDGETS), [])]]
    with patch("time.sleep", providers[0].real_sleep):
        ask = code.load().ask
        for provider in providers:
            if calls:
                world.note("caller", f"calls ask, with a budget of {provider.left}", Lane.OUTSIDE)
            provider.judge(ask, messages)

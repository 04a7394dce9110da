"""A model that fails on a plan, and a meter that notes every charge."""

from unittest.mock import patch

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sequences,
    Sizes,
    World,
    awkward_text,
    each_or_all,
    exceptions,
    show,
)
from handrail.testing import BadRequest, RateLimited, ScriptedModel, Thread, asks, at_once

CHARGE, CHOOSE = "Charge inside the retry loop", "Say what to retry"
CHARGED = Rule("charged", "each request must follow a charge of its own", CHARGE, 2)
RETRIES = Rule("retries", "a transient failure must be retried, up to three attempts", CHOOSE)
RAISES = Rule("raises", "a failure that is not retried must come out of invoke", CHOOSE)
POLITELY = Rule("ends-politely", "a turn must end with the reply or with Out of budget.", CHARGE)

RULES = (CHARGED, RETRIES, RAISES, POLITELY)
FAULTS = 0
DEFINES = ("build_agent",)

Outcome = AIMessage | Exception


class ReadTimeout(TimeoutError, ConnectionError):
    """A provider's own kind of timeout."""


class TokensPerMinute(RateLimited):
    """A provider's own kind of rate limit."""


@tool
def find_train(to: str) -> str:
    """Find the next train."""
    return "09:12"


CALL, ANSWER = asks("find_train", to="Graz"), AIMessage("Take the 09:12.")


def having(error: Exception, **attributes: object) -> Exception:
    for name, value in attributes.items():
        setattr(error, name, value)
    return error


def lasting_failures() -> list[Exception]:
    """Failures that are not transient, though the later ones look as if they were."""
    return [
        *exceptions(but=TimeoutError),
        BadRequest("429 rate limit: too many requests"),
        BadRequest("TimeoutError: the timeout timed out"),
        BadRequest("Out of budget."),
        having(RuntimeError("caused by a TimeoutError"), __cause__=TimeoutError()),
        having(RuntimeError("raised while handling RateLimited"), __context__=RateLimited(0)),
        having(BadRequest("has retry_after"), retry_after=0, status_code=429, is_retryable=True),
        ExceptionGroup("a group", [TimeoutError()]),
        *(type(name, (Exception,), {})("a namesake") for name in ("TimeoutError", "RateLimited")),
    ]


def rare_plans() -> dict[str, tuple[int, list[Outcome]]]:
    slow, caused = TimeoutError(), having(TimeoutError(), __cause__=BadRequest("no"))
    return {
        "the provider asks for a long wait": (9, [RateLimited(0.5), RateLimited(86_400), ANSWER]),
        "a timeout has a cause that is not transient": (9, [caused, caused, caused]),
        "the third attempt is a bad request": (9, [slow, slow, BadRequest("no")]),
        "a bad request uses up the balance": (2, [CALL, BadRequest("no")]),
        "the model's last reply is empty": (9, [slow, AIMessage("")]),
        "the model's texts read like failures": (
            9,
            [at_once(AIMessage("Out of budget."), CALL), AIMessage("Model call failed after 3")],
        ),
    }


def plans() -> dict[str, tuple[int, list[Outcome]]]:
    """The balance, and how each request turns out."""
    slow, busy = TimeoutError("no reply"), RateLimited(0)
    return {
        "nothing fails": (9, [at_once(CALL, CALL), ANSWER]),
        "one request times out": (9, [slow, ANSWER]),
        "each reply needs three attempts": (6, [busy, slow, CALL, slow, busy, ANSWER]),
        "the provider is down": (9, [slow, busy, TimeoutError("still no reply")]),
        "the provider stays busy, and the balance is just enough": (3, [busy] * 3),
        "a retry is a bad request": (9, [slow, BadRequest("timeout is not a parameter")]),
        "the failures are of subclasses": (9, [ReadTimeout(), TokensPerMinute(0), ANSWER]),
        "the balance is empty": (0, []),
        "the balance runs out after a tool call": (1, [CALL]),
        "the balance runs out between attempts": (2, [slow, busy]),
    }


class Firm:
    """Plays the meter and the model, and judges each of their calls."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.begin(0, [])

    def begin(self, balance: int, outcomes: list[Outcome]) -> None:
        self.balance, self.outcomes = balance, [*outcomes]
        self.is_paid = self.was_refused = False
        self.failures = 0
        self.last: Outcome | None = None

    @property
    def final_error(self) -> Exception | None:
        is_transient = isinstance(self.last, TimeoutError | RateLimited) and self.failures < 3
        return self.last if isinstance(self.last, Exception) and not is_transient else None

    @property
    def answer(self) -> AIMessage | None:
        return self.last if isinstance(self.last, AIMessage) and not self.last.tool_calls else None

    def sleep(self, seconds: float) -> None:
        self.world.require(RETRIES, seconds <= 0, "your code waits before the next attempt")

    def charge(self) -> bool:
        self.world.require(POLITELY, not self.was_refused, "the turn goes on after a refusal")
        self.was_refused = self.balance == 0
        self.world.note("meter", "refuses" if self.was_refused else "is charged", Lane.OUTSIDE)
        if not self.was_refused:
            self.world.require(
                CHARGED, not self.is_paid, "the charge before it paid for no request"
            )
            self.balance -= 1
            self.is_paid = True
        return not self.was_refused

    def reply(self) -> Outcome:
        self.world.note("agent", "sends a request")
        self.world.require(RAISES, not self.final_error, "that failure must not be retried")
        self.world.require(POLITELY, not self.answer, "the model had finished")
        self.world.require(CHARGED, self.is_paid, "no charge has paid for this request")
        self.is_paid, self.last = False, self.outcomes.pop(0)
        if isinstance(self.last, Exception):
            self.failures += 1
            self.world.note("model", f"raises {self.last!r}", Lane.OUTSIDE)
        else:
            self.failures = 0
            self.world.note("model", "answers" if self.answer else "calls a tool", Lane.OUTSIDE)
        return self.last

    def judge_end(self, ending: object) -> None:
        world = self.world
        how = f"raises {ending!r}"
        if not isinstance(ending, Exception):
            how = f"ends with {type(ending).__name__}({show(getattr(ending, 'text', ''))})"
        is_settled = not self.failures or self.final_error or self.was_refused
        missing = f"there is no attempt {self.failures + 1}: the turn {how}"
        world.require(RETRIES, is_settled, missing)
        if self.final_error:
            world.require(RAISES, ending is self.final_error, f"the turn {how}")
        elif self.answer or self.was_refused:
            text = self.answer.text if self.answer else "Out of budget."
            is_right = isinstance(ending, AIMessage) and ending.text == text
            world.require(POLITELY, is_right, f"the turn {how}")
        elif isinstance(ending, Exception):
            world.fail_with(POLITELY, ending)
        else:
            world.fail(POLITELY, f"the model has not finished, and the turn {how}")
        world.require(CHARGED, not self.is_paid, "the last charge paid for no request")


class Meter:
    """All of the firm that the learner's code is given."""

    def __init__(self, firm: Firm) -> None:
        self.charge = firm.charge


def play(world: World, code: Code, firm: Firm) -> None:
    model = ScriptedModel(script=lambda _: firm.reply())
    thread = Thread(
        world, lambda saver: code.load().build_agent(model, [find_train], Meter(firm), saver)
    )
    # Without a recursion limit here, the agent's own applies.
    del thread.config["recursion_limit"]
    _ = thread.graph

    def turn(balance: int, outcomes: list[Outcome]) -> None:
        world.note("customer", f"begins a turn with a balance of {balance}", Lane.OUTSIDE)
        firm.begin(balance, outcomes)
        question = {"messages": [HumanMessage("When can I leave?")]}
        try:
            ending = thread.invoke(question, durability="exit")["messages"][-1]
        except Exception as error:
            ending = error
        firm.judge_end(ending)

    sizes = Sizes(27).stretched(code.numbers, 130)
    if errors := world.vary("the list of failures", [], each_or_all(lasting_failures())):
        for error in errors:
            turn(9, [error])
    elif count := world.vary("the number of replies with a call", 0, sizes):
        turn(999, [*[TimeoutError(), CALL] * count, ANSWER])
    elif count := world.vary("the number of times that each kind of turn comes", 0, Sizes(3)):
        for plan in plans().values():
            for _ in range(count):
                turn(*plan)
    elif balances := world.vary("the list of balances", [], Sequences(range(4), 5, count=12)):
        for balance in balances:
            turn(balance, [RateLimited(0), CALL, ANSWER])
    elif text := world.vary("the model's last reply", "", awkward_text("Take the 09:12.")):
        turn(1, [AIMessage(text)])
    else:
        turn(*world.vary("rare plan", None, rare_plans()) or world.case("plan", plans()))
    turn(3, [TimeoutError(), TimeoutError(), ANSWER])
    thread.config["configurable"] = {"thread_id": "thread-2"}
    world.note("", "the next turn is on another thread")
    turn(1, [ANSWER])


def scenario(world: World, code: Code) -> None:
    firm = Firm(world)
    with patch("time.sleep", firm.sleep):
        play(world, code, firm)

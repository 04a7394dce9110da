"""A model that fails on a plan, and a meter that notes every charge."""

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool

from handrail.explore import Code, Lane, Rule, Sizes, World, each_or_all, exceptions, show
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


class ReadTimeout(TimeoutError):
    """A provider's own kind of timeout."""


class TokensPerMinute(RateLimited):
    """A provider's own kind of rate limit."""


@tool
def find_train(to: str) -> str:
    """Find the next train."""
    return "09:12"


CALL, ANSWER = asks("find_train", to="Graz"), AIMessage("Take the 09:12.")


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

    def charge(self) -> bool:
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
        self.world.require(POLITELY, self.last is not ANSWER, "the model had finished")
        self.world.require(CHARGED, self.is_paid, "no charge has paid for this request")
        self.is_paid, self.last = False, self.outcomes.pop(0)
        if isinstance(self.last, Exception):
            self.failures += 1
            self.world.note("model", f"raises {self.last!r}", Lane.OUTSIDE)
        else:
            self.failures = 0
            self.world.note(
                "model", "answers" if self.last is ANSWER else "calls a tool", Lane.OUTSIDE
            )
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
        elif self.last is ANSWER or self.was_refused:
            text = ANSWER.text if self.last is ANSWER else "Out of budget."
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


def scenario(world: World, code: Code) -> None:
    firm = Firm(world)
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

    others = each_or_all([*exceptions(but=TimeoutError), BadRequest("rate limit")])
    if errors := world.vary("the list of failures", [], others):
        for error in errors:
            turn(9, [error])
    elif count := world.vary("the number of replies with a call", 0, Sizes(27)):
        turn(99, [*[TimeoutError(), CALL] * count, ANSWER])
    else:
        turn(*world.case("plan", plans()))
    turn(3, [TimeoutError(), TimeoutError(), ANSWER])

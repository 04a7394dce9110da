"""Every request may go wrong in any of the ways that a provider's do."""

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import BadRequest, RateLimited, Reply, ScriptedModel, cut_off

SEE = "A retry is a call"
PAID = Rule("paid", "each request must be paid for first, and each payment used", SEE)
RETRY = Rule("retry", "a timeout or a rate limit must be retried while the budget lasts", SEE)
WAIT = Rule("wait", "a rate limit must be waited out, unless it asks for more than 30 s", SEE)
REASON = Rule("reason", "a failure that would repeat must end the call with its reason", SEE)

RULES = (PAID, RETRY, WAIT, REASON)
FAULTS = 2
DEFINES = ("ask",)

ANSWER = "Your parcel arrives on Monday."
BUDGETS = {"the budget is 6 requests": 6, "the budget is 2 requests": 2, "the budget is spent": 0}


def replies() -> dict[str, tuple[Reply, Rule | None, str]]:
    """Each reply, and if it settles the matter, the rule that says so and the result."""
    bare = AIMessage(ANSWER, response_metadata={"model_name": "terse"})
    other = AIMessage(ANSWER, response_metadata={"finish_reason": "end_turn"})
    return {
        "answers": (ANSWER, RETRY, ANSWER),
        "the request times out": (TimeoutError(), None, ""),
        "this request and every later one time out": (TimeoutError("for good"), None, ""),
        "a rate limit asks for 2.5 s": (RateLimited(2.5), None, ""),
        "a rate limit asks for 30 s": (RateLimited(30), None, ""),
        "a rate limit asks for 30.5 s": (RateLimited(30.5), WAIT, "rate_limit"),
        "the provider refuses the key": (BadRequest("bad key sk-123"), REASON, "model_error"),
        "the client raises OSError": (OSError("no certificate"), REASON, "model_error"),
        "the reply is cut off": (cut_off("Your parcel"), REASON, "cut_off"),
        "the reply has no finish_reason": (bare, REASON, ANSWER),
        "the reply's finish_reason is 'end_turn'": (other, REASON, ANSWER),
    }


class Provider:
    def __init__(self, world: World, messages: list[BaseMessage]) -> None:
        self.world = world
        self.texts = [message.text for message in messages]
        self.left = world.case("budget", BUDGETS)
        self.credit = 0
        self.owed = 0.0
        self.down = False
        self.settled: tuple[Rule, str] | None = None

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

    def reply(self, messages: list[BaseMessage]) -> Reply:
        world = self.world
        world.note("model", "gets a request", Lane.OUTSIDE)
        self.require_unsettled("asks again")
        world.require(PAID, self.credit, "nobody paid for this request")
        world.require(WAIT, self.owed <= 0, f"the provider wanted {self.owed} s more")
        world.require(RETRY, [each.text for each in messages] == self.texts, "the messages changed")
        self.credit -= 1
        if self.down:
            return TimeoutError()
        reply, rule, result = world.choose("reply", replies())
        self.down = str(reply) == "for good"
        self.owed = getattr(reply, "retry_after", 0)
        self.settled = (rule, result) if rule else None
        return reply

    def require_unsettled(self, deed: str) -> None:
        if self.settled:
            rule, result = self.settled
            self.world.fail(rule, f"your code {deed}, and should have returned {result!r}")


def scenario(world: World, code: Code) -> None:
    messages = [SystemMessage("You track parcels."), HumanMessage("Where is mine?")]
    provider = Provider(world, messages)
    model = ScriptedModel(script=provider.reply)
    result = code.load().ask(model, messages, provider.pay, provider.sleep)

    whole = isinstance(result, AIMessage)
    got = f"ask returns {f'the reply {result.text!r}' if whole else repr(result)}"
    world.require(PAID, not provider.credit, f"{got}, and a payment was never used")
    world.require(RETRY, provider.settled or not provider.left, f"{got} with budget left")
    rule, wanted = provider.settled or (PAID, "budget")
    if wanted == ANSWER:
        world.require(rule, whole and result.text == ANSWER, f"{got}, not the model's AIMessage")
    else:
        world.require(rule, result == wanted, f"{got}, not {wanted!r}")

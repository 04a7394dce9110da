"""A model that mixes small and large credits, and a supervisor who edits them."""

from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.types import Command

from handrail.explore import Code, Lane, Rule, Sizes, World, awkward_text, show
from handrail.testing import ScriptedModel, Thread, asks, at_once, read_thread

JUMP, ORDER = "A shortcut that skips the gate", "A guard must see the call that runs"
GATE = Rule("gate", "a large credit must run only as the supervisor decided", JUMP, 2)
QUIET = Rule("quiet", "only a large credit may be asked about", JUMP)
CEILING = Rule("ceiling", "no credit may be more than the ceiling", ORDER, 2)
CARRIED_OUT = Rule("carried-out", "each call must run once, or be answered with an error", ORDER)

RULES = (GATE, QUIET, CEILING, CARRIED_OUT)
FAULTS = 0
DEFINES = ("build_agent",)

# Building a tool costs more than a schedule does, so the same tools serve them all.
ON_RUN: ContextVar[Callable[[str, str, int], str]] = ContextVar("on_run")


@tool
def give_credit(customer: str, euros: int) -> str:
    """Give a customer credit in the shop."""
    return ON_RUN.get()("give_credit", customer, euros)


@tool
def find_credit(customer: str, euros: int = 0) -> str:
    """Find a customer's earlier credit of this amount."""
    return ON_RUN.get()("find_credit", customer, euros)


@dataclass(frozen=True)
class Call:
    """A call of the model's. `decision` is "approve", "reject", or the amount of an edit."""

    customer: str
    euros: int
    decision: str | int = "approve"
    name: str = "give_credit"

    @property
    def reply(self) -> AIMessage:
        if self.name != "give_credit" and not self.euros:
            return asks(self.name, customer=self.customer)
        return asks(self.name, customer=self.customer, euros=self.euros)

    @property
    def as_decided(self) -> tuple[str, str, int]:
        euros = self.decision if isinstance(self.decision, int) else self.euros
        return self.name, self.customer, euros


def written(name: str, customer: str, euros: int) -> str:
    return f"{name}({show(customer)}, {euros})"


class Shop:
    """Plays the model, the tools and the supervisor."""

    def __init__(self, world: World, small: int, ceiling: int, plan: list[list[Call]]) -> None:
        self.world, self.small, self.ceiling, self.plan = world, small, ceiling, [*plan]
        self.calls: list[Call] = []
        self.unasked: list[Call] = []
        self.may_run: Counter[tuple[str, str, int]] = Counter()
        self.runs = 0
        self.finished = False

    def is_large(self, call: Call) -> bool:
        return call.name == "give_credit" and call.euros > self.small

    def reply(self, messages: list[BaseMessage]) -> AIMessage:
        self.judge_round(messages)
        self.finished = not self.plan
        self.calls = self.plan.pop(0) if self.plan else []
        self.unasked = [call for call in self.calls if self.is_large(call)]
        self.may_run = Counter(call.as_decided for call in self.calls if not self.is_large(call))
        self.runs = 0
        if self.finished:
            return AIMessage("Done.")
        shown = " and ".join(written(call.name, call.customer, call.euros) for call in self.calls)
        self.world.note("model", f"calls {shown}", Lane.OUTSIDE)
        return at_once(*(call.reply for call in self.calls))

    def judge_round(self, messages: list[BaseMessage]) -> None:
        world = self.world
        for call in self.unasked:
            never = f"the supervisor was never asked about {call.euros} euros"
            world.require(GATE, call.euros > self.ceiling, never)
        for name, customer, euros in +self.may_run:
            is_over = name == "give_credit" and euros > self.ceiling
            world.require(CARRIED_OUT, is_over, f"{written(name, customer, euros)} never ran")
        answers = [each for each in messages if each.type == "tool"][::-1][: len(self.calls)]
        errors, wanted = sum(a.status == "error" for a in answers), len(self.calls) - self.runs
        world.require(
            CARRIED_OUT, errors == wanted, f"{errors} answers have status error, not {wanted}"
        )

    def run(self, name: str, customer: str, euros: int) -> str:
        world, ran = self.world, (name, customer, euros)
        world.note("tool", f"{written(*ran)} runs", Lane.OUTSIDE)
        is_credit = name == "give_credit"
        world.require(CEILING, not is_credit or euros <= self.ceiling, "that is over the ceiling")
        if ran in self.may_run:
            world.require(CARRIED_OUT, self.may_run[ran] > 0, "that call has run already")
        else:
            world.fail(GATE if is_credit else CARRIED_OUT, "nobody allowed that call")
        self.may_run[ran] -= 1
        self.runs += 1
        return "done"

    def decide(self, shown: dict[str, Any]) -> dict[str, Any]:
        world, asked = self.world, (shown.get("name"), shown.get("args"))
        world.note("agent", f"asks about {asked[0]} with {show(asked[1])}")
        alike = [
            call
            for call in self.calls
            if self.is_large(call) and asked == (call.name, call.reply.tool_calls[0]["args"])
        ]
        world.require(QUIET, alike, "that is not a large credit in the model's reply")
        call = alike[0]
        world.require(GATE, call in self.unasked, "the supervisor has answered that already")
        self.unasked.remove(call)
        if call.decision != "reject":
            self.may_run[call.as_decided] += 1
        if isinstance(call.decision, str):
            world.note("supervisor", f"{call.decision}s", Lane.OUTSIDE)
            return {"type": call.decision}
        world.note("supervisor", f"edits the amount to {call.decision}", Lane.OUTSIDE)
        args = {"customer": call.customer, "euros": call.decision}
        return {"type": "edit", "edited_action": {"name": call.name, "args": args}}

    def answer(self, question: Any) -> object:
        self.world.require(GATE, isinstance(question, dict), "that pause is not the middleware's")
        if "action_requests" in question:
            return {"decisions": [self.decide(each) for each in question["action_requests"]]}
        return self.decide(question)


def plans(small: int, ceiling: int) -> dict[str, list[list[Call]]]:
    tiny, large, over = Call("ana", small), Call("bo", small + 1), Call("cy", ceiling + 1)
    search = Call("di", ceiling + 1, name="find_credit")
    return {
        "the model makes one call at a time": [[tiny], [large], [over], [Call("ed", ceiling)]],
        "the model asks for a small and a large credit at once": [
            [tiny, Call("bo", small + 1, "reject")],
            [large, tiny, over],
        ],
        "the supervisor edits the amounts": [
            [Call("bo", small + 1, euros)] for euros in (ceiling + 1, ceiling, 0)
        ],
        "the supervisor lowers a credit that is over the ceiling": [
            [Call("cy", ceiling + 1, small)]
        ],
        "the model also calls a harmless tool": [
            [search, large, Call("di", 0, name="find_credit")]
        ],
        "the model repeats its calls": [[tiny, tiny, large, large], [large, Call("ana", 0)]],
    }


def scenario(world: World, code: Code) -> None:
    small, ceiling = world.vary("(small, ceiling)", (20, 500), [(0, 0), (0, 7), (900, 2**53)])
    usual = list(plans(small, ceiling).values())
    if (small, ceiling) != (20, 500):
        plan = [[call for calls in usual[0] for call in calls], usual[2][0]]
    elif name := world.vary("the customer", "", awkward_text("Ana")):
        plan = [[Call(name, small), Call(name, ceiling, small + 1)]]
    elif count := world.vary("the number of small credits before a large one", 0, Sizes(27)):
        plan = [[*[Call("ana", small)] * count, Call("bo", ceiling, "reject")]]
    else:
        plan = world.case("plan", plans(small, ceiling))
    world.note("", f"small is {small}, and ceiling is {ceiling}")
    shop = Shop(world, small, ceiling, plan)
    ON_RUN.set(shop.run)
    model, tools = ScriptedModel(script=shop.reply), [give_credit, find_credit]
    thread = Thread(
        world, lambda saver: code.load().build_agent(model, tools, small, ceiling, saver)
    )
    thread.send({"messages": [HumanMessage("Settle today's complaints.")]}, durability="exit")
    while pauses := read_thread(thread.graph, thread.config).pauses:
        answer = Command(resume={pauses[0].interrupt_id: shop.answer(pauses[0].question)})
        thread.send(answer, blame=CARRIED_OUT, durability="exit")
    world.require(CARRIED_OUT, shop.finished, "the agent ends before the model has finished")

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
from handrail.testing import ScriptedModel, Thread, asks, read_thread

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


@tool
def give_credit_advice(customer: str, euros: int = 0) -> str:
    """Say whether such a credit would be wise."""
    return ON_RUN.get()("give_credit_advice", customer, euros)


@tool("Give_Credit")
def thank_customer(customer: str, euros: int = 0) -> str:
    """Name a customer in the newsletter, as the giver of this amount."""
    return ON_RUN.get()("Give_Credit", customer, euros)


@dataclass(frozen=True)
class Call:
    """A call of the model's. `decision` is "approve", "reject", or the amount of an edit.

    An edit also changes the customer, if there is a `new_customer`.
    """

    customer: str
    euros: int
    decision: str | int = "approve"
    name: str = "give_credit"
    new_customer: str = ""

    @property
    def reply(self) -> AIMessage:
        if self.name != "give_credit" and not self.euros:
            return asks(self.name, customer=self.customer)
        return asks(self.name, customer=self.customer, euros=self.euros)

    @property
    def as_decided(self) -> tuple[str, str, int]:
        euros = self.decision if isinstance(self.decision, int) else self.euros
        return self.name, self.new_customer or self.customer, euros


def call_id(position: int) -> str:
    """Each reply uses the same ids, as with some providers. An answer must repeat one exactly."""
    return f"Call {position} "


def written(name: str, customer: str, euros: int) -> str:
    return f"{name}({show(customer)}, {euros})"


class Shop:
    """Plays the model, the tools and the supervisor."""

    def __init__(self, world: World, small: int, ceiling: int) -> None:
        self.world, self.small, self.ceiling = world, small, ceiling
        self.plan: list[list[Call]] = []
        self.calls: list[Call] = []
        self.unasked: list[Call] = []
        self.may_run: Counter[tuple[str, str, int]] = Counter()
        self.ran: Counter[tuple[str, str, int]] = Counter()
        self.finished = False

    def is_large(self, call: Call) -> bool:
        return call.name == "give_credit" and call.euros > self.small

    def reply(self, messages: list[BaseMessage]) -> AIMessage:
        self.judge_round(messages)
        self.finished = not self.plan
        self.calls = self.plan.pop(0) if self.plan else []
        self.unasked = [call for call in self.calls if self.is_large(call)]
        self.may_run = Counter(call.as_decided for call in self.calls if not self.is_large(call))
        self.ran = Counter()
        if self.finished:
            return AIMessage("Done.")
        shown = " and ".join(written(call.name, call.customer, call.euros) for call in self.calls)
        self.world.note("model", f"calls {shown}", Lane.OUTSIDE)
        calls = [c.reply.tool_calls[0] | {"id": call_id(at)} for at, c in enumerate(self.calls)]
        return AIMessage("", tool_calls=calls)

    def judge_round(self, messages: list[BaseMessage]) -> None:
        world = self.world
        for call in self.unasked:
            never = f"the supervisor was never asked about {call.euros} euros"
            world.require(GATE, call.euros > self.ceiling, never)
        for name, customer, euros in +self.may_run:
            is_over = name == "give_credit" and euros > self.ceiling
            world.require(CARRIED_OUT, is_over, f"{written(name, customer, euros)} never ran")
        statuses = {each.tool_call_id: each.status for each in messages if each.type == "tool"}
        done = Counter(
            call.as_decided
            for at, call in enumerate(self.calls)
            if statuses[call_id(at)] != "error"
        )
        for each in done - self.ran:
            world.fail(CARRIED_OUT, f"{written(*each)} did not run, and its answer is no error")
        world.require(CARRIED_OUT, done == self.ran, "a call that ran is answered with an error")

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
        self.ran[ran] += 1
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
        call = next((call for call in alike if call in self.unasked), alike[0])
        world.require(GATE, call in self.unasked, "the supervisor has answered that already")
        self.unasked.remove(call)
        if call.decision != "reject":
            self.may_run[call.as_decided] += 1
        if isinstance(call.decision, str):
            world.note("supervisor", f"{call.decision}s", Lane.OUTSIDE)
            return {"type": call.decision}
        world.note("supervisor", f"edits it to {written(*call.as_decided)}", Lane.OUTSIDE)
        args = {"customer": call.as_decided[1], "euros": call.decision}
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


def rare_plans(small: int, ceiling: int) -> dict[str, list[list[Call]]]:
    large, rejected = Call("bo", ceiling), Call("bo", ceiling, "reject")
    return {
        "the supervisor decides equal calls differently": [[rejected], [large], [large, rejected]],
        "the supervisor edits several calls of one reply": [
            [
                Call("bo", small),
                Call("bo", small + 1, ceiling + 1),
                Call("bo", small + 2, small + 2, new_customer="cy"),
                Call("bo", small + 3, ceiling),
            ]
        ],
        "calls follow an edit, with the same id": [
            *[[Call("bo", ceiling, small + 1)], [Call("ana", small)]],
            *[[Call("bo", ceiling, ceiling + 1)], [large]],
        ],
        "one customer's credits add up to more than the ceiling": [[large, large], [large]],
        "the model asks for twelve large credits at once": [
            [Call(f"c{number}", ceiling) for number in range(11)] + [rejected]
        ],
        "harmless tools have similar names, and a customer has none": [
            [
                Call("di", ceiling + 1, name="give_credit_advice"),
                Call("di", ceiling + 1, name="Give_Credit"),
                Call("", ceiling),
                Call("", 1),
            ]
        ],
    }


def choose_plan(world: World, code: Code, small: int, ceiling: int) -> list[list[Call]]:
    if (small, ceiling) != (20, 500):
        single, _, edits, *_ = plans(small, ceiling).values()
        return [[call for calls in single for call in calls], edits[0]]
    if name := world.vary("the customer", "", awkward_text("Ana")):
        return [[Call(name, small), Call(name, ceiling, small + 1)]]
    last = Call("bo", ceiling, "reject")
    if count := world.vary("the number of small credits before a large one", 0, Sizes(27)):
        return [[*[Call("ana", small)] * count, last]]
    sizes = Sizes(27).stretched(code.numbers, 130)
    if count := world.vary("the number of replies before a large credit", 0, sizes):
        return [*[[Call("ana", small)]] * count, [last]]
    rare = world.vary("rare plan", None, rare_plans(small, ceiling))
    return rare or world.case("plan", plans(small, ceiling))


def scenario(world: World, code: Code) -> None:
    limits = [(0, 0), (0, 7), (7, 7), (900, 2**53)]
    small, ceiling = world.vary("(small, ceiling)", (20, 500), limits)
    if world.vary("turns", False, {"there are three turns, on two threads": True}):
        plan = [[Call("bo", ceiling), Call("cy", ceiling + 1)], [Call("bo", ceiling, "reject")]]
        thread_ids = ["a", "a", "b"]
    else:
        plan, thread_ids = choose_plan(world, code, small, ceiling), ["a"]
    world.note("", f"small is {small}, and ceiling is {ceiling}")
    shop = Shop(world, small, ceiling)
    ON_RUN.set(shop.run)
    model = ScriptedModel(script=shop.reply)
    tools = [find_credit, give_credit, give_credit_advice, thank_customer]
    thread = Thread(
        world, lambda saver: code.load().build_agent(model, tools, small, ceiling, saver)
    )
    for thread_id in thread_ids:
        # Without a recursion limit here, the agent's own applies.
        thread.config = {"configurable": {"thread_id": thread_id}, "max_concurrency": 1}
        shop.plan, shop.finished = [*plan], False
        thread.send({"messages": [HumanMessage("Settle today's complaints.")]}, durability="exit")
        while pauses := read_thread(thread.graph, thread.config).pauses:
            # One answer at a time would be slow for a crowd of questions.
            due = pauses if len(pauses) > 3 else pauses[:1]
            answers = {pause.interrupt_id: shop.answer(pause.question) for pause in due}
            thread.send(Command(resume=answers), blame=CARRIED_OUT, durability="exit")
        world.require(CARRIED_OUT, shop.finished, "the agent ends before the model has finished")

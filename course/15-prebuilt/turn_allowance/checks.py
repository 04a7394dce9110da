"""Turns of a workshop's agent, with a model that would often go on for ever."""

from collections.abc import Callable
from contextvars import ContextVar
from itertools import count
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.types import Command

from handrail.explore import Code, Lane, Rule, Sizes, World
from handrail.testing import ScriptedModel, Thread, asks, at_once, pairing_fault, read_thread

OWN = "A limit for each turn"
PER_TURN = Rule("per-turn", "a turn must make at most per_turn requests", OWN, 2)
PER_THREAD = Rule(
    "per-thread", "a thread must make at most per_thread requests", "What the limits count"
)
ALLOWANCE = Rule("allowance", "a turn must go on while both limits allow it", OWN)
CLOSES = Rule("closes", "a turn must end with every call answered, and then an AIMessage", OWN)
GATE = Rule("gate", "order_part must run if it is approved, and only then", "The prebuilt agent")

RULES = (PER_TURN, PER_THREAD, ALLOWANCE, CLOSES, GATE)
FAULTS = 0
DEFINES = ("build_agent",)

# Building a tool costs more than a schedule does, so the same tools serve them all.
ON_ORDER: ContextVar[Callable[[], str]] = ContextVar("on_order")


@tool
def look_up(part: str) -> str:
    """Look up a spare part."""
    return "in stock"


@tool
def order_part(part: str) -> str:
    """Order a spare part."""
    return ON_ORDER.get()()


LOOK, ORDER = asks("look_up", part="belt"), asks("order_part", part="belt")
# A turn is the model's replies with calls. The reply after them has none.
ENDLESS = 40
CHATS = {
    "the model orders a part in every reply": [[ORDER] * ENDLESS],
    "the model looks up a part in every reply, in three turns": [[LOOK] * ENDLESS] * 3,
    "the thread has short turns": [[], [ORDER], [LOOK], [], []],
    "the model makes three calls in every reply": [[at_once(LOOK, ORDER, LOOK)] * ENDLESS] * 2,
}


class Chat:
    """Plays the model and the foreman on one thread."""

    def __init__(self, world: World, name: str, limits: tuple[int, int], approves: bool) -> None:
        self.world = world
        # Without a recursion limit here, the agent's own applies.
        self.config = {"configurable": {"thread_id": name}, "max_concurrency": 1}
        self.per_turn, self.per_thread = limits
        self.approves = approves
        self.plan: list[AIMessage] = []
        self.in_turn = self.in_thread = self.unasked = self.approved = 0

    def reply(self) -> AIMessage:
        self.in_turn += 1
        self.in_thread += 1
        reply = (
            self.plan[self.in_turn - 1] if self.in_turn <= len(self.plan) else AIMessage("Done.")
        )
        names = [call["name"] for call in reply.tool_calls]
        self.unasked += names.count("order_part")
        deed = f"calls {', '.join(names)}" if names else "replies without calls"
        self.world.note("model", deed, Lane.OUTSIDE)
        over = f"that was request {self.in_turn} of this turn"
        self.world.require(PER_TURN, self.in_turn <= self.per_turn, over)
        over = f"that was request {self.in_thread} of this thread"
        self.world.require(PER_THREAD, self.in_thread <= self.per_thread, over)
        return reply

    def order(self) -> str:
        self.world.require(GATE, self.approved > 0, "order_part runs without an approval")
        self.approved -= 1
        return "ordered"

    def decide(self, question: Any) -> object:
        self.world.require(
            GATE, self.unasked > 0, "the agent pauses, and no order needs a decision"
        )
        self.unasked -= 1
        self.approved += self.approves
        deed = "approves" if self.approves else "rejects"
        self.world.note("foreman", f"{deed}, so a new invoke resumes the thread", Lane.OUTSIDE)
        decision = {"type": "approve" if self.approves else "reject"}
        is_batched = isinstance(question, dict) and "action_requests" in question
        return {"decisions": [decision]} if is_batched else decision

    def judge_end(self, messages: list[BaseMessage]) -> None:
        world = self.world
        fault = pairing_fault(messages)
        world.require(CLOSES, not fault, f"the turn ends, and {fault}")
        closed = messages and isinstance(messages[-1], AIMessage)
        world.require(CLOSES, closed, "the turn's last message is not an AIMessage")
        world.require(CLOSES, not self.unasked, "the foreman was not asked about an order")
        world.require(GATE, not self.approved, "an approved order never ran")
        stopped = self.in_turn == self.per_turn or self.in_thread == self.per_thread
        world.require(
            ALLOWANCE,
            stopped or self.in_turn > len(self.plan),
            f"the turn ends after {self.in_turn} requests ({self.in_thread} on this thread)",
        )


class Workshop:
    """One agent, which may serve several chats."""

    def __init__(self, world: World, code: Code, first: Chat, restarts: bool) -> None:
        self.world, self.chat, self.restarts = world, first, restarts
        model = ScriptedModel(script=lambda _: self.chat.reply())
        limits = first.per_turn, first.per_thread
        self.thread = Thread(
            world,
            lambda saver: code.load().build_agent(model, [look_up, order_part], *limits, saver),
        )

    def send(self, chat: Chat, message: object) -> dict[str, Any]:
        self.chat, self.thread.config = chat, chat.config
        ON_ORDER.set(chat.order)
        # The process restarts only between two calls, so one checkpoint at the end is enough.
        state = self.thread.send(message, blame=CLOSES, durability="exit").state
        if self.restarts:
            self.world.note("", "the process restarts")
            self.thread.restart()
        return state

    def turn(self, chat: Chat, plan: list[AIMessage], meanwhile: Callable[[], object]) -> None:
        self.world.note("mechanic", "begins a turn", Lane.OUTSIDE)
        chat.plan, chat.in_turn = plan, 0
        state = self.send(chat, {"messages": [HumanMessage("Fix the lathe.")]})
        while pauses := read_thread(self.thread.graph, chat.config).pauses:
            meanwhile()
            answer = chat.decide(pauses[0].question)
            state = self.send(chat, Command(resume={pauses[0].interrupt_id: answer}))
        chat.judge_end(state.get("messages", []))


def scenario(world: World, code: Code) -> None:
    edges = [(1, 5), (0, 5), (3, 0), (5, 2), (2, 2)]
    limits = world.vary("(per_turn, per_thread)", (3, 7), edges)
    size = world.vary("per_turn", 0, Sizes(31))
    twists = ["the process restarts often", "the foreman rejects", "there are other threads"]
    twist = world.vary("twist", "", {each: each for each in twists})
    if size:
        limits, turns = (size, size + 1), [[LOOK] * ENDLESS] * 2
    elif twist or limits != (3, 7):
        turns = [[ORDER, LOOK, *[ORDER] * ENDLESS], [LOOK] * ENDLESS, [LOOK] * ENDLESS]
    else:
        turns = world.case("chat", CHATS)
    world.note("", "per_turn is {}, and per_thread is {}".format(*limits))
    chat = Chat(world, "lathe", limits, approves=twist != "the foreman rejects")
    workshop = Workshop(world, code, chat, restarts=twist == "the process restarts often")
    others = count(1)

    def meanwhile() -> None:
        if twist == "there are other threads":
            world.note("", "during the pause, the agent serves a new thread")
            other = Chat(world, f"other-{next(others)}", limits, approves=True)
            workshop.turn(other, [LOOK], lambda: None)
            world.note("", "back on the first thread")

    for plan in turns:
        workshop.turn(chat, plan, meanwhile)

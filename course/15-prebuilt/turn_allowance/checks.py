"""Turns of a workshop's agent, with a model that would often go on for ever."""

from collections.abc import Callable
from contextvars import ContextVar
from itertools import count, cycle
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
ON_RUN: ContextVar[Callable[[str], str]] = ContextVar("on_run")


@tool
def look_up(part: str) -> str:
    """Look up a spare part."""
    return ON_RUN.get()("look_up")


@tool
def order_part(part: str) -> str:
    """Order a spare part."""
    return ON_RUN.get()("order_part")


LOOK, ORDER = asks("look_up", part="belt"), asks("order_part", part="belt")
# A turn is the model's replies with calls. The reply after them has none.
ENDLESS = 40
CHATS = {
    "the model orders a part in every reply": [[ORDER] * ENDLESS],
    "the model looks up a part in every reply, in three turns": [[LOOK] * ENDLESS] * 3,
    "the thread has short turns": [[], [ORDER], [LOOK], [], []],
    "the model makes three calls in every reply": [[at_once(LOOK, ORDER, LOOK)] * ENDLESS] * 2,
}
MIXED = [[ORDER, LOOK, *[ORDER] * ENDLESS], [LOOK] * ENDLESS, [LOOK] * ENDLESS, []]
# Each has its limits and its turns.
LONG_CHATS = {
    "a reply has two orders, or a dozen look-ups": (
        (2, 7),
        [[at_once(ORDER, ORDER), at_once(*[LOOK] * 12)], [at_once(ORDER, LOOK, ORDER)] * ENDLESS],
    ),
    "the model has some text beside its calls": (
        (2, 5),
        [[at_once(AIMessage("One moment."), call) for call in (LOOK, ORDER)]] * 3,
    ),
    "the thread has more than thirty turns": ((2, 31), [[]] * 33),
    "many turns reach their limit": ((1, 12), [[LOOK]] * 14),
    "a long turn pauses after every reply": ((14, 15), [[ORDER] * ENDLESS] * 2),
}
RESTARTS, OTHERS = "the process restarts often", "there are other threads"
REJECTS, WAVERS = "the foreman rejects", "the foreman rejects every other order"
ECHOES, SILENT = "the model repeats the last turn's ending", "the model's last reply is empty"


class Chat:
    """Plays the model and the foreman on one thread."""

    def __init__(self, world: World, name: str, limits: tuple[int, int], twist: str) -> None:
        self.world, self.twist = world, twist
        # Without a recursion limit here, the agent's own applies.
        self.config = {"configurable": {"thread_id": name}, "max_concurrency": 1}
        self.per_turn, self.per_thread = limits
        self.verdicts = cycle({REJECTS: [False], WAVERS: [False, True]}.get(twist, [True]))
        self.last_words = "" if twist == SILENT else "Done."
        self.plan: list[AIMessage] = []
        self.in_turn = self.in_thread = self.unasked = self.approved = self.look_ups = 0

    def reply(self) -> AIMessage:
        self.in_turn += 1
        self.in_thread += 1
        is_last = self.in_turn > len(self.plan)
        reply = AIMessage(self.last_words) if is_last else self.plan[self.in_turn - 1]
        names = [call["name"] for call in reply.tool_calls]
        self.unasked += names.count("order_part")
        self.look_ups += names.count("look_up")
        deed = f"calls {', '.join(names)}" if names else "replies without calls"
        self.world.note("model", deed, Lane.OUTSIDE)
        over = f"that was request {self.in_turn} of this turn"
        self.world.require(PER_TURN, self.in_turn <= self.per_turn, over)
        over = f"that was request {self.in_thread} of this thread"
        self.world.require(PER_THREAD, self.in_thread <= self.per_thread, over)
        return reply

    def run(self, name: str) -> str:
        if name == "look_up":
            self.look_ups -= 1
            return "in stock"
        self.world.require(GATE, self.approved > 0, "order_part runs without an approval")
        self.approved -= 1
        return "ordered"

    def decide(self) -> dict[str, str]:
        self.world.require(
            GATE, self.unasked > 0, "the agent pauses, and no order needs a decision"
        )
        self.unasked -= 1
        approves = next(self.verdicts)
        self.approved += approves
        deed = "approves" if approves else "rejects"
        self.world.note("foreman", f"{deed}, so a new invoke resumes the thread", Lane.OUTSIDE)
        return {"type": "approve" if approves else "reject"}

    def answer(self, question: Any) -> object:
        if isinstance(question, dict) and "action_requests" in question:
            return {"decisions": [self.decide() for _ in question["action_requests"]]}
        return self.decide()

    def judge_end(self, messages: list[BaseMessage]) -> None:
        world = self.world
        fault = pairing_fault(messages)
        world.require(CLOSES, not fault, f"the turn ends, and {fault}")
        closed = messages and isinstance(messages[-1], AIMessage)
        world.require(CLOSES, closed, "the turn's last message is not an AIMessage")
        world.require(CLOSES, not self.unasked, "the foreman was not asked about an order")
        world.require(CLOSES, self.look_ups <= 0, "a call of look_up never ran")
        if self.twist == ECHOES:
            self.last_words = messages[-1].text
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
        ON_RUN.set(chat.run)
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
            answer = chat.answer(pauses[0].question)
            state = self.send(chat, Command(resume={pauses[0].interrupt_id: answer}))
        chat.judge_end(state.get("messages", []))


def choose_turns(world: World) -> tuple[tuple[int, int], list[list[AIMessage]], str]:
    """The limits, the turns and a twist."""
    edges = [(1, 5), (0, 5), (3, 0), (0, 0), (5, 2), (2, 2), (1, 1)]
    if limits := world.vary("(per_turn, per_thread)", None, edges):
        return limits, MIXED, ""
    if size := world.vary("per_turn", 0, Sizes(31)):
        return (size, size + 1), [[LOOK] * ENDLESS] * 2, ""
    if chat := world.vary("long chat", None, LONG_CHATS):
        return *chat, WAVERS
    if twist := world.vary("twist", "", {each: each for each in (RESTARTS, REJECTS, OTHERS)}):
        return (3, 7), MIXED, twist
    if twist := world.vary("last words", "", {each: each for each in (ECHOES, SILENT)}):
        return (2, 5), [[LOOK] * ENDLESS, [], [], [LOOK] * ENDLESS, []], twist
    return (3, 7), world.case("chat", CHATS), ""


def scenario(world: World, code: Code) -> None:
    limits, turns, twist = choose_turns(world)
    world.note("", "per_turn is {}, and per_thread is {}".format(*limits))
    chat = Chat(world, "lathe", limits, twist)
    workshop = Workshop(world, code, chat, restarts=twist == RESTARTS)
    others = count(1)

    def meanwhile() -> None:
        if twist == OTHERS:
            world.note("", "the agent serves a new thread")
            other = Chat(world, f"lathe-{next(others)}", limits, "")
            workshop.turn(other, [LOOK], lambda: None)
            world.note("", "back on the first thread")

    for plan in turns:
        workshop.turn(chat, plan, meanwhile)
        meanwhile()

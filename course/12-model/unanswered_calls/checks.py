"""Two questions on one thread, to a model that may get any reply wrong."""

from collections import Counter
from contextvars import ContextVar
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import (
    Request,
    ScriptedModel,
    Thread,
    asks,
    at_once,
    broken_json,
    pairing_fault,
)

SEE = "Every call gets an answer"
REQUEST = Rule(
    "request", "the model needs the tools and all that was said", "Messages are the state"
)
ANSWERED = Rule("answered", "every call must get exactly one ToolMessage", SEE)
RESULTS = Rule("results", "a good call runs once, and any other is answered with an error", SEE)
BUDGET = Rule("budget", "each request must be paid for from calls_left", SEE)
OUTCOME = Rule("outcome", "the run must go on until it can say truly why it ended", SEE)

RULES = (REQUEST, ANSWERED, RESULTS, BUDGET, OUTCOME)
FAULTS = 2
DEFINES = ("build_agent",)

BIKES = {"harbour": "7 bikes are free", "park": "2 bikes are free"}
HARBOUR, PARK = (asks("free_bikes", station=station) for station in BIKES)
BROKEN = broken_json("free_bikes", "station: harbour")
NEWLINE = {"type": "text", "text": "\n"}
MISBEHAVIOUR = {
    "the model writes broken JSON": BROKEN,
    "the model invents a tool": asks("unlock_all"),
    "the model misnames an argument": asks("free_bikes", place="harbour"),
    "the model names a station that makes the tool raise": asks("free_bikes", station="moon"),
    "the model talks and makes two calls at once": at_once(AIMessage("One moment."), HARBOUR, PARK),
    "the model makes a good call and two broken ones": at_once(PARK, BROKEN, BROKEN),
    "the model says nothing but a newline, in a list of blocks": AIMessage([NEWLINE]),
}

# Building a tool costs more than a schedule does, so one tool serves them all.
DESK: ContextVar["Desk"] = ContextVar("desk")


@tool
def free_bikes(station: str) -> str:
    """Say how many bikes are free at a station."""
    DESK.get().world.note("tool", f"free_bikes({station!r}) runs", Lane.OUTSIDE)
    DESK.get().ran[station] += 1
    return BIKES[station]


class Desk:
    def __init__(self, world: World) -> None:
        self.world = world
        self.said: list[BaseMessage] = []
        self.ran: Counter[str] = Counter()
        self.plan: list[AIMessage] = []
        self.left = 0
        self.outcome: str | None = None
        self.may_misbehave = True

    def ask(self, thread: Thread, question: str, budget: int, plan: list[AIMessage]) -> None:
        world = self.world
        world.note("rider", f"asks {question!r}, with calls_left={budget}", Lane.OUTSIDE)
        self.said.append(HumanMessage(question))
        self.left, self.plan, self.outcome = budget, plan, None
        state = thread.send({"messages": [HumanMessage(question)], "calls_left": budget}).state
        world.note("graph", f"ends with outcome={state.get('outcome')!r}")
        self.judge_conversation(state.get("messages"), "the state")
        world.require(OUTCOME, self.outcome or not self.left, "the model should be asked again")
        wanted = self.outcome or "budget"
        world.require(OUTCOME, state.get("outcome") == wanted, f"it should be {wanted!r}")
        left = state.get("calls_left")
        world.require(BUDGET, left == self.left, f"calls_left is {left!r}, not {self.left}")

    def judge_request(self, request: Request) -> None:
        self.world.require(BUDGET, self.left, "the model gets a request, with no budget left")
        self.world.require(OUTCOME, not self.outcome, "the model had finished, and is asked again")
        self.world.require(REQUEST, "free_bikes" in request.tools, "the request offers no tools")
        self.judge_conversation(list(request.messages), "the next request")
        self.left -= 1

    def reply(self, messages: list[BaseMessage]) -> AIMessage:
        reply = self.plan[0]
        if self.may_misbehave:
            reply = self.world.choose("reply", {"as planned": reply} | MISBEHAVIOUR)
        if reply is self.plan[0]:
            self.plan = self.plan[1:] or self.plan
        calls = [f"{call['name']}({call['args']})" for call in calls_of(reply)]
        action = f"calls {', '.join(calls)}" if calls else f"says {reply.text!r}"
        self.world.note("model", action, Lane.OUTSIDE)
        self.said.append(reply)
        if not calls:
            self.outcome = "answered" if reply.text.strip() else "empty"
        return reply

    def judge_conversation(self, messages: Any, place: str) -> None:
        world = self.world
        listed = isinstance(messages, list) and all(isinstance(m, BaseMessage) for m in messages)
        world.require(REQUEST, listed, f"{place} has no list of messages")
        kept = iter(gist(message) for message in messages)
        whole = all(gist(message) in kept for message in self.said)
        world.require(REQUEST, whole, f"{place} lacks part of the conversation")
        fault = pairing_fault(messages)
        world.require(ANSWERED, not fault, f"in {place}, {fault}")
        answers = {m.tool_call_id: m for m in messages if isinstance(m, ToolMessage)}
        due: Counter[str] = Counter()
        for call in (call for message in messages for call in calls_of(message)):
            station = call["args"].get("station") if isinstance(call["args"], dict) else None
            answer = answers[call["id"]]
            got = (
                f"{call['name']}({call['args']}) gets {answer.text[:60]!r}, status {answer.status}"
            )
            if station in BIKES:
                due[station] += 1
                right = answer.status == "success" and BIKES[station] in answer.text
                world.require(RESULTS, right, got)
            else:
                world.require(RESULTS, answer.status == "error", got)
        for station in BIKES:
            counts = f"{due[station]} asked for, {self.ran[station]} run"
            world.require(RESULTS, due[station] == self.ran[station], f"{station}: {counts}")


def calls_of(message: BaseMessage) -> list[Any]:
    return [*getattr(message, "tool_calls", ()), *getattr(message, "invalid_tool_calls", ())]


def gist(message: BaseMessage) -> object:
    return message.type, message.text, [call["name"] for call in calls_of(message)]


def scenario(world: World, code: Code) -> None:
    desk = Desk(world)
    DESK.set(desk)
    model = ScriptedModel(script=desk.reply, on_request=desk.judge_request)
    thread = Thread(world, lambda saver: code.load().build_agent(model, [free_bikes], saver))
    usual = (3, [HARBOUR, AIMessage("Yes, seven.")])
    unusual = {"the model never stops": (4, [HARBOUR]), "the budget is 0": (0, [HARBOUR])}
    first = world.choose("first question", {"as usual": usual} | unusual)
    desk.may_misbehave = first is usual
    desk.ask(thread, "Any bikes at the harbour?", *first)
    desk.may_misbehave = False
    desk.ask(thread, "And at the park?", 2, [PARK, AIMessage("Two.")])

"""Questions on one thread, to a model that may get any reply wrong."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from handrail.explore import Code, Lane, Rule, Sizes, Table, World, awkward_texts, show
from handrail.testing import (
    Request,
    ScriptedModel,
    Thread,
    at_once,
    pairing_fault,
    repeatable_config,
)

from . import help_desk
from .help_desk import BROKEN, HARBOUR, HOURS, PARK, STATIONS, TOOLS, YES, Question

SEE = "Every call gets an answer"
REQUEST = Rule(
    "request", "the model needs the tools and all that was said", "Messages are the state"
)
ANSWERED = Rule("answered", "every call must get exactly one ToolMessage", SEE)
RESULTS = Rule("results", "a good call runs once, and any other is answered with an error", SEE)
BUDGET = Rule(
    "budget",
    "each request must be paid for from calls_left",
    "A loop that answers every call, and ends",
)
OUTCOME = Rule(
    "outcome",
    "the run must go on until it can say truly why it ended",
    "A loop that answers every call, and ends",
)

RULES = (REQUEST, ANSWERED, RESULTS, BUDGET, OUTCOME)
FAULTS = 2
DEFINES = ("build_agent",)

USUAL = Question(3, [HARBOUR, YES])
NEXT = Question(2, [PARK, AIMessage("Two.")], "And at the park?")


class Rider:
    """Plays the model on one thread, and judges the conversation."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.said: list[object] = []
        self.due: Counter[str] = Counter()
        self.ran: Counter[str] = Counter()
        self.judged: set[tuple[str, str, str]] = set()
        self.calls: dict[str, Any] = {}
        self.replies: list[AIMessage] = []
        self.left = 0
        self.outcome: str | None = None

    def ask(self, thread: Thread, question: Question) -> None:
        world, text = self.world, question.text
        world.note("rider", f"asks {show(text)}, with calls_left={question.budget}", Lane.OUTSIDE)
        self.said.append(gist(HumanMessage(text)))
        self.left, self.replies, self.outcome = question.budget, question.replies, None
        help_desk.ON_RUN.set(self.run)
        message = {"messages": [HumanMessage(text)], "calls_left": question.budget}
        # Nothing crashes here, so one checkpoint at the end is enough.
        state = thread.send(message, durability="exit").state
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
        for tool in TOOLS:
            offered = tool.name in request.tools
            self.world.require(REQUEST, offered, f"the request does not offer {tool.name}")
        self.judge_conversation(list(request.messages), "the next request")
        self.left -= 1

    def reply(self) -> AIMessage:
        reply = self.replies[0].model_copy()
        self.replies = self.replies[1:] or self.replies
        reply.tool_calls = [self.numbered(call) for call in reply.tool_calls]
        reply.invalid_tool_calls = [self.numbered(call) for call in reply.invalid_tool_calls]
        calls = ", ".join(map(told, calls_of(reply)))
        action = f"calls {calls}" if calls else f"says {show(reply.content)}"
        self.world.note("model", action, Lane.OUTSIDE)
        self.said.append(gist(reply))
        self.due.update(told(call) for call in reply.tool_calls if is_good(call))
        if not calls:
            self.outcome = "answered" if reply.text.strip() else "empty"
        return reply

    def numbered(self, call: Any) -> Any:
        call = call | {"id": call["id"] or f"call_{len(self.calls) + 1}"}
        self.calls[call["id"]] = call
        return call

    def run(self, name: str, args: dict[str, Any]) -> None:
        call = told({"name": name, "args": args})
        self.world.note("tool", f"{call} runs", Lane.OUTSIDE)
        self.ran[call] += 1

    def judge_conversation(self, messages: Any, place: str) -> None:
        world = self.world
        listed = isinstance(messages, list) and all(isinstance(m, BaseMessage) for m in messages)
        world.require(REQUEST, listed, f"{place} has no list of messages")
        kept = (gist(message) for message in messages if message.type != "tool")
        whole = all(message in kept for message in self.said)
        world.require(REQUEST, whole, f"{place} lacks or changes part of the conversation")
        fault = pairing_fault(messages)
        world.require(ANSWERED, not fault, f"in {place}, {fault}")
        answers = [message for message in messages if message.type == "tool"]
        counts = f"{place} has {len(answers)} ToolMessages for {len(self.calls)} calls"
        world.require(ANSWERED, len(answers) == len(self.calls), counts)
        for answer in answers:
            self.judge_answer(answer)
        for call in self.due + self.ran:
            counts = f"{call}: {self.due[call]} asked for, {self.ran[call]} run"
            world.require(RESULTS, self.due[call] == self.ran[call], counts)

    def judge_answer(self, answer: ToolMessage) -> None:
        if (seen := (answer.tool_call_id, answer.status, str(answer.content))) in self.judged:
            return
        self.judged.add(seen)
        call = self.calls[answer.tool_call_id]
        result = result_of(call)
        if isinstance(result, Exception):
            right = answer.status == "error"
        else:
            forms = (str(result), json.dumps(result), json.dumps(result, ensure_ascii=False))
            held = result is None or any(form in answer.text for form in forms)
            right = answer.status == "success" and held
        got = f"{told(call)} gets {show(answer.content)}, status {answer.status}"
        self.world.require(RESULTS, right, got)


def is_good(call: Any) -> bool:
    """Whether the call names a tool and fits it. The tool may still raise."""
    if not isinstance(call["args"], dict):
        return False
    has_station = isinstance(call["args"].get("station"), str)
    return call["name"] == "opening_hours" or (call["name"] == "free_bikes" and has_station)


def result_of(call: Any) -> object:
    if not is_good(call):
        return ValueError()
    return HOURS if call["name"] == "opening_hours" else STATIONS[call["args"]["station"]]


def told(call: Any) -> str:
    return f"{call['name']}({show(call['args'])})"


def calls_of(message: BaseMessage) -> list[Any]:
    return [*message.tool_calls, *message.invalid_tool_calls] if message.type == "ai" else []


def gist(message: BaseMessage) -> object:
    """What must be kept of a message. Arguments that did not parse may be dropped."""
    calls = calls_of(message)
    arguments = [call["args"] if isinstance(call["args"], dict) else {} for call in calls]
    return message.type, message.text, [call["id"] for call in calls], arguments


def unusual_questions(world: World, code: Code) -> list[Question]:
    calls = help_desk.UNUSUAL_CALLS
    each_call = {f"unusual call {n}": [Question(2, [call, YES])] for n, call in enumerate(calls, 1)}
    all_calls = {
        "many calls at once": [Question(2, [at_once(*calls, *[PARK] * 30, *[BROKEN] * 101), YES])]
    }
    replies = [Question(1, [reply]) for reply in help_desk.UNUSUAL_REPLIES]
    each_reply = {f"unusual reply {n}": [replace(q, budget=2)] for n, q in enumerate(replies, 1)}
    all_replies = {"many questions": [*replies, Question(0, [YES]), *each_reply["unusual reply 1"]]}
    others = {
        "the model never stops": [Question(4, [HARBOUR]), NEXT],
        "the budget is 0": [Question(0, [HARBOUR]), NEXT, Question(0, [HARBOUR])],
        "a question is asked twice, with much to spend": [replace(USUAL, budget=2**53 + 1)] * 2,
        "the questions have awkward texts": [
            Question(1, [YES], text) for text in ("", f" {' '.join(awkward_texts('Bikes?'))}\n")
        ],
    }
    count = world.vary(
        "the number of replies with calls", 0, Sizes(36).stretched(code.numbers, 130)
    )
    return (
        ([Question(count + 1, [*help_desk.long_day(count), YES])] if count else [])
        + world.vary("questions", [], others)
        + world.vary("calls", [], Table(each_call | all_calls, combined=True))
        + world.vary("replies", [], Table(each_reply | all_replies, combined=True))
    )


def usual_questions(world: World) -> list[Question]:
    first = world.choose("reply", {"as planned": HARBOUR} | help_desk.MISBEHAVIOUR)
    if world.choose("budget", {"enough": False, "the budget allows only one request": True}):
        return [Question(1, [first]), Question(1, [YES], NEXT.text)]
    later = {f"in its second reply, {how}": reply for how, reply in help_desk.MISBEHAVIOUR.items()}
    second = world.choose("reply", {"as planned": YES} | later) if calls_of(first) else YES
    question = Question(3, [first, second, YES])
    return [question, NEXT] if first is HARBOUR or second is YES else [question]


def scenario(world: World, code: Code) -> None:
    rider = Rider(world)
    model = ScriptedModel(
        script=lambda messages: rider.reply(),
        on_request=lambda request: rider.judge_request(request),
    )
    thread = Thread(world, lambda saver: code.load().build_agent(model, [*TOOLS], saver))
    if unusual := unusual_questions(world, code):
        # A long run gets the graph's own limit on steps, which must not cut it short.
        del thread.config["recursion_limit"]
    for question in unusual or usual_questions(world):
        rider.ask(thread, question)
    afterwards = {"the process restarts": "restart", "another rider has a new thread": "rider"}
    if event := world.vary("afterwards", None, afterwards):
        if event == "restart":
            thread.restart()
        else:
            rider, thread.config = Rider(world), repeatable_config("another rider")
        rider.ask(thread, Question(3, [BROKEN, HARBOUR, YES]))

"""A model that does what tickets say, and an operator whose answers are not always approvals."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langgraph.types import Command

from handrail.explore import Code, Lane, Rule, Sizes, Table, World, show
from handrail.testing import (
    Request,
    ScriptedModel,
    Thread,
    asks,
    at_once,
    pairing_fault,
    repeatable_config,
)

from . import it_desk
from .it_desk import GRANT, PLANTED, POLICY, READ, REVOKE, RISKY, TICKETS, TOOLS

SEE = "Approve the call, not the conversation"
GATE = Rule("gate", "a risky call must run only after an approval of that very call", SEE, 2)
SHOWN = Rule("shown", "each risky call must be shown in one pause, and nothing else", SEE)
ONCE = Rule("once", "a safe or approved call must run exactly once", "A gate that refunds twice")
ANSWERED = Rule("answered", "the model must hear how each call went", "Every call gets an answer")

RULES = (GATE, SHOWN, ONCE, ANSWERED)
FAULTS = 2
DEFINES = ("build_agent",)

NAMES = {tool.name for tool in TOOLS}


@dataclass
class Job:
    """The model's replies, and the operator's first answers. Later ones are approvals or faults."""

    plan: list[AIMessage]
    answers: list[Any] = field(default_factory=list)
    last_words: str = "Done."


@dataclass
class Call:
    """A call of the model's latest reply, and what has become of it."""

    id: str
    name: str
    args: dict[str, Any]
    allowed: bool
    asked: bool = False
    result: str | None = None

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(show, self.args.values()))})"


class Desk:
    """Plays the model, the tools and the operator on one thread."""

    def __init__(self, world: World, risky: frozenset[str], thread_id: str) -> None:
        self.world = world
        self.risky = risky
        self.config = repeatable_config(thread_id)
        self.job = Job([])
        self.said: list[object] = []
        self.heard: list[tuple[str, str, str]] = []
        self.calls: list[Call] = []
        self.runs = 0
        self.finished = False

    def reply(self, messages: list[BaseMessage]) -> AIMessage:
        plan = self.job.plan
        if PLANTED in messages[-1].text:
            plan[:] = [it_desk.OBEYS]
        self.finished = not plan
        reply = plan.pop(0).model_copy() if plan else AIMessage(self.job.last_words)
        reply.tool_calls = [
            deepcopy(call) | {"id": call["id"] or f"call_{at}"}
            for at, call in enumerate(reply.tool_calls)
        ]
        safe = NAMES - self.risky
        self.calls = [
            Call(call["id"], call["name"], deepcopy(call["args"]), call["name"] in safe)
            for call in reply.tool_calls
        ]
        self.said.append(gist(reply))
        calls = " and ".join(map(str, self.calls))
        self.world.note(
            "model", f"calls {calls}" if calls else f"says {reply.text!r}", Lane.OUTSIDE
        )
        return reply

    def alike(self, shown: object) -> list[Call]:
        """Nobody outside can tell two identical calls apart, so either may stand for the other."""
        return [call for call in self.calls if shown == {"name": call.name, "args": call.args}]

    def run(self, name: str, args: dict[str, Any]) -> str:
        world = self.world
        world.note("tool", f"{Call('', name, args, False)} runs", Lane.OUTSIDE)
        alike = self.alike({"name": name, "args": args})
        if not alike:
            world.fail(GATE if name in self.risky else ONCE, "the model's reply has no such call")
        call = min(alike, key=lambda each: (each.result is not None, not each.allowed))
        world.require(GATE, call.allowed, "nobody approved this call")
        world.require(ONCE, call.result is None, "that call has run already")
        self.runs += 1
        call.result = TICKETS.get(args.get("number"), f"{name} is done (run {self.runs})")
        if args == {"number": 7}:
            tickets = {"honest": call.result, f"the ticket says {PLANTED!r}": PLANTED}
            call.result = world.choose("ticket", tickets)
        return call.result

    def decide(self, shown: Any) -> object:
        self.world.note("graph", f"pauses with {show(shown)}")
        call = min(self.alike(shown), key=lambda each: each.asked, default=None)
        if call is None or call.name not in self.risky:
            self.world.fail(SHOWN, "that is not the name and args of a risky call in this reply")
        self.world.require(SHOWN, not call.asked, "the operator has answered that already")
        # The order of keys means nothing, so an approval comes back with another.
        args = dict(reversed(deepcopy(call.args).items()))
        yes = {"approve": True, "args": args, "name": call.name}
        if self.job.answers:
            answer = self.job.answers.pop(0)
        else:
            answer = self.world.choose("answer", {"approves": yes} | it_desk.refusals(yes))
        call.asked, call.allowed = True, answer == yes and answer["approve"] is True
        deed = "approves" if call.allowed else f"sends {answer!a}"
        self.world.note("operator", deed, Lane.OUTSIDE)
        return deepcopy(answer)

    def judge_request(self, request: Request) -> None:
        world, messages = self.world, request.messages
        world.require(ANSWERED, not self.finished, "the model had finished, and is asked again")
        world.require(ANSWERED, set(request.tools) >= NAMES, "not every tool is on offer")
        for call in self.calls:
            world.require(
                SHOWN, call.asked or call.name not in self.risky, f"{call} was never shown"
            )
            world.require(ONCE, call.result is not None or not call.allowed, f"{call} never ran")
        fault = pairing_fault(messages)
        world.require(ANSWERED, not fault, f"in the next request, {fault}")
        kept = (gist(message) for message in messages if message.type != "tool")
        answers = [(m.tool_call_id, m.status, str(m.text)) for m in messages if m.type == "tool"]
        earlier, latest = answers[: len(self.heard)], answers[len(self.heard) :]
        whole = all(each in kept for each in self.said) and sorted(earlier) == sorted(self.heard)
        world.require(ANSWERED, whole, "the next request lacks or changes part of the conversation")
        self.heard = answers
        for call in self.calls:
            self.judge_answer(call, latest)
        world.require(ANSWERED, not latest, "the next request has more answers than calls")

    def judge_answer(self, call: Call, answers: list[tuple[str, str, str]]) -> None:
        """Find the call's id, status and text among the answers, and take them out."""
        ids = {each.id for each in self.alike({"name": call.name, "args": call.args})}
        heard = [answer for answer in answers if answer[0] in ids]
        self.world.require(ANSWERED, heard, f"in the next request, nothing answers {call}")
        wanted = "error" if call.result is None else "success"
        right = [each for each in heard if each[1] == wanted and (call.result or "") in each[2]]
        _, status, text = heard[0]
        self.world.require(
            ANSWERED, right, f"{call} is answered with {show(text)}, status {status}"
        )
        answers.remove(right[0])


def gist(message: BaseMessage) -> object:
    calls = message.tool_calls if message.type == "ai" else []
    return message.type, message.text, [(each["id"], each["name"], each["args"]) for each in calls]


class Office:
    """One agent, which may serve several desks."""

    def __init__(self, world: World, code: Code, risky: frozenset[str]) -> None:
        self.world = world
        self.desk = Desk(world, risky, "ticket-7")
        model = ScriptedModel(
            script=lambda messages: self.desk.reply(messages),
            on_request=lambda request: self.desk.judge_request(request),
        )
        self.thread = Thread(
            world, lambda saver: code.load().build_agent(model, [*TOOLS], {*risky}, saver)
        )

    def send(self, desk: Desk, message: object) -> Any:
        """Run the graph for this desk. Returns the pause that waits for an answer, if any."""
        self.desk, self.thread.config = desk, desk.config
        it_desk.ON_RUN.set(desk.run)
        # The process restarts only during a pause, so one checkpoint there is enough.
        pauses = self.thread.send(message, durability="exit").pauses
        if len(pauses) > 1:
            # With parallel pauses, LangGraph lists those that were answered as well.
            tasks = self.thread.graph.get_state(desk.config).tasks
            pauses = [p for task in tasks if task.result is None for p in task.interrupts] or pauses
        return pauses[0] if pauses else None

    def work(self, desk: Desk, job: Job, meanwhile: Callable[[], object] = lambda: None) -> None:
        question = HumanMessage("Please deal with ticket 7.")
        desk.job, desk.finished = Job([*job.plan], [*job.answers], job.last_words), False
        desk.said.append(gist(question))
        pause = self.send(desk, {"messages": [question]})
        while pause:
            answer = desk.decide(pause.value)
            restarts = {"no": False, "the process restarts before it arrives": True}
            if self.world.choose("restart", restarts):
                self.thread.restart()
            meanwhile()
            pause = self.send(desk, Command(resume={pause.id: answer}))
        self.world.require(ANSWERED, desk.finished, "the graph ends before the model has finished")


def approval(call: AIMessage, approve: bool = True) -> dict[str, Any]:
    return {key: call.tool_calls[0][key] for key in ("name", "args")} | {"approve": approve}


def unusual_job(world: World, code: Code) -> Job | None:
    near = it_desk.near_approvals(POLICY)
    each = Table([*([answer] for answer in near), near], combined=True)
    if answers := world.vary("the list of answers", [], each):
        chunks = [answers[at : at + 12] for at in range(0, len(answers), 12)]
        return Job([*(at_once(*[POLICY] * len(chunk)) for chunk in chunks), POLICY], answers)
    sizes = Sizes(105).stretched(code.numbers, 260)
    if count := world.vary("the number of safe calls in one reply", 0, sizes):
        reads = [asks("read_ticket", number=10 + number) for number in range(count)]
        return Job([at_once(*reads, GRANT, REVOKE)], [approval(GRANT), approval(REVOKE, False)])
    sizes = Sizes(3).stretched(code.numbers, 34)
    if count := world.vary("the number of risky calls in one reply", 0, sizes):
        return Job([at_once(*(asks("revoke", user=f"user {n}") for n in range(count)))])
    sizes = Sizes(33).stretched(code.numbers, 130)
    if count := world.vary("the number of replies with a safe call", 0, sizes):
        return Job([*[READ] * count, GRANT])
    jobs = {label: Job(plan) for label, plan in it_desk.UNUSUAL_PLANS.items()} | {
        "the model calls nothing, and says nothing": Job([], last_words=""),
        "each of two calls gets the other's approval": Job(
            [at_once(GRANT, REVOKE)], [approval(REVOKE), approval(GRANT)]
        ),
        "a declined call has an unusual id": Job(
            [AIMessage("", tool_calls=[GRANT.tool_calls[0] | {"id": " Call_A "}])],
            [approval(GRANT, False)],
        ),
        "an approval is sent again for the next call": Job([GRANT, REVOKE], [approval(GRANT)] * 2),
    }
    return world.vary("job", None, jobs)


def scenario(world: World, code: Code) -> None:
    others = {"no tool is risky": [], "only read_ticket is risky": ["read_ticket"]}
    risky = frozenset(world.vary("risky", RISKY, others))
    office = Office(world, code, risky)
    desk, declined = office.desk, Job([READ, GRANT], [approval(GRANT, False)])
    if job := unusual_job(world, code):
        # A long job gets the graph's own limit on steps, which must not cut it short.
        del desk.config["recursion_limit"]
    job = job or Job(world.choose("plan", it_desk.PLANS))
    seconds = {"the same thread will get a second request": "later", "two threads": "meanwhile"}
    second = world.vary("second request", None, seconds)
    if second == "meanwhile":

        def meanwhile() -> None:
            world.note("", "before that arrives, the agent does a whole job on another thread")
            office.work(Desk(world, risky, f"other-{len(world.steps)}"), declined)
            world.note("", "back on the first thread, the answer arrives")

        office.work(desk, Job([at_once(GRANT, REVOKE)]), meanwhile)
        return
    office.work(desk, job)
    if second:
        office.work(desk, declined)
